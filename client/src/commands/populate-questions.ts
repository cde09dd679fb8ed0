/** What the user is asked before a population runs. */
import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import type { JobScope } from '../../../server/src/protocol/jobs';
import type { RunReport } from '../../../server/src/protocol/runs';
import type { WorkspaceForm } from '../../../server/src/protocol/workspace-form';
import type { PopulateRequest } from '../../../server/src/protocol/workspaces';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { answered, ask } from '../common/ask';
import { counted, listed } from '../common/wording';
import type { Services } from '../jobs/services';

export interface WorkspaceId {
  folder: string;
  workspace: string;
}

export async function formOf({ server }: Services, id: WorkspaceId): Promise<WorkspaceForm> {
  const form = await server.request('tidemark/workspaceForm', id);
  if (!form) throw new Failure(`The catalog has no workspace "${id.workspace}", or its file cannot be read.`);
  return form;
}

export async function askForParameters({ name, missingParameters }: WorkspaceForm): Promise<PopulateRequest> {
  const pairs: [string, string][] = [];
  for (const key of missingParameters) {
    const prompt = 'A filter uses this parameter, and the catalog gives it no value. Write it without quotes.';
    pairs.push([key, await ask(`Populate ${name}`, { key, label: `$${key}`, prompt })]);
  }
  return { workspace: name, parameters: Object.fromEntries(pairs) };
}

export async function confirmOverwrite(services: Services, form: WorkspaceForm, scope: JobScope): Promise<void> {
  const copied = form.tables.filter(({ skipped }) => skipped === undefined);
  const tables = [...new Set(copied.map(({ schema, table }) => `${schema}.${table}`))];
  if (!form.overwrites || tables.length === 0) return;
  const detail = [
    ...listed(tables, 'table'),
    '',
    'The rows that they hold are replaced. This cannot be undone.',
    await placeOf(services, form, scope),
  ].join('\n');
  const question = `Overwrite ${counted(tables.length, 'table')} of the workspace ${form.name}?`;
  await answered(vscode.window.showWarningMessage(question, { modal: true, detail }, 'Overwrite'));
}

/** False also where the run met no table that needs this consent. */
export async function allowsForeignTables(report: RunReport): Promise<boolean> {
  const names = new Set(
    report.objects.flatMap(({ failure }) => (failure?.code === 'unconfirmed-overwrite' ? failure.tables : [])),
  );
  if (names.size === 0) return false;
  const detail = [
    ...names,
    '',
    'Every row there is deleted. This cannot be undone.',
    `Environment ${report.environment}, database ${report.target}.`,
  ].join('\n');
  const question = 'Overwrite tables that Tidemark did not create?';
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Overwrite Anyway')) !== undefined;
}

/** A variable may hide the database's name, so the connection itself is asked. */
async function placeOf({ jobs }: Services, { connection }: WorkspaceForm, scope: JobScope): Promise<string> {
  const environment = `Environment ${scope.environment ?? DEFAULT_ENVIRONMENT}`;
  if (connection === undefined) return `${environment}, the built-in database.`;
  const request = { connection, sql: 'select current_database()' };
  const { rows } = await jobs.run('Connecting', 'query', request, scope, { quiet: true });
  return `${environment}, database ${rows[0]?.[0]} of the connection ${connection}.`;
}
