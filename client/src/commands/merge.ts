import * as vscode from 'vscode';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { prepareScope } from '../jobs/prepare-scope';
import { requireReplications, selectorOf } from '../catalogs/choose-replication';
import type { Services } from '../jobs/services';
import { counted } from '../common/wording';
import type { Subject } from '../common/subject';
import { announce } from './announce';

export async function merge(services: Services, subject: Subject, dryRun = false): Promise<RunReport> {
  const scope = await prepareScope(services, subject.folder);
  const catalog = await chooseCatalog(services.server, scope.folder);
  requireReplications(catalog);
  const selectors = (subject.replicated ?? []).map((id) => selectorOf(catalog, id));
  const report = await services.jobs.run(dryRun ? 'Dry run' : 'Merging', 'merge', { selectors, dryRun }, scope);
  const tell = (run: RunReport): Promise<RunReport> => announce(services, scope.folder, run);
  const waiting = report.objects.filter(({ failure }) => failure?.code === 'unconfirmed-merge');
  if (waiting.length === 0 || !(await confirmLosses(report, waiting))) return tell(report);
  const others = report.objects.filter((object) => !waiting.includes(object));
  if (others.some(({ status }) => status === 'failed')) await tell({ ...report, objects: others });
  // Only the tables that the user was told of, so that no other loses rows.
  const request = { selectors: waiting.map(({ name }) => name), yes: true };
  return tell(await services.jobs.run('Merging', 'merge', request, scope));
}

async function confirmLosses({ environment, target }: RunReport, waiting: ObjectReport[]): Promise<boolean> {
  const losses = waiting.flatMap(({ failure }) => (failure?.code === 'unconfirmed-merge' ? failure.losses : []));
  const detail = [...losses, '', `Environment ${environment}, target ${target}.`].join('\n');
  const question = `Apply settings that remove data from ${counted(waiting.length, 'merge table')}?`;
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Remove and Merge')) !== undefined;
}

export function mergeDryRun(services: Services, subject: Subject): Promise<RunReport> {
  return merge(services, subject, true);
}
