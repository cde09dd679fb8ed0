import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { chooseReplication, replicationNamed } from '../catalogs/choose-replication';
import { answered, ask, nameQuestion } from '../common/ask';
import type { Subject, SubjectArgument } from '../common/subject';
import { withoutIcons, withoutLinks } from '../common/wording';
import { requireTrust } from '../engine/trust';
import { addExtracted } from '../jobs/add-extracted';
import { announceRun } from '../jobs/announce-run';
import { applyChanges } from '../jobs/apply-changes';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';

const TITLE = 'Add Replication';

/** Writes nothing until the tables are chosen. */
export async function addReplication(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const { folder, replications, sources } = await chooseCatalog(services.server, subject.folder);
  const taken = [...replications, ...sources].map(({ name }) => name);
  const replication = await ask(TITLE, nameQuestion('A name for the replication.', taken));
  const { schema, keys } = await askForStaging(services, folder, replication);
  const tables = Object.fromEntries((await pickTables(keys)).map((key) => [key, {}]));
  const path = ['replications', replication];
  await addExtracted(services, { folder, changes: [{ kind: 'key', path, value: { schema, tables } }] }, replication);
  await openSettings({ folder, replication });
}

/** Asks again until the schema has a table. */
async function askForStaging(
  services: Services,
  folder: string,
  initial: string,
): Promise<{ schema: string; keys: string[] }> {
  const scope = await prepareScope(services, folder);
  const question = {
    key: 'schema',
    label: 'Staging Schema',
    prompt: 'The schema of the target whose tables receive the change records.',
    initial,
    problem: (text: string) => (text.trim() === '' ? 'Give the name of a schema.' : undefined),
  };
  for (;;) {
    const schema = await ask(TITLE, question);
    const { objects } = await services.jobs.run('Listing staging tables', 'browse', { staging: schema }, scope);
    if (objects.length > 0) return { schema, keys: objects.map(({ key }) => key) };
    question.initial = schema;
    question.prompt = `The target has no table in a schema "${withoutLinks(schema)}". Correct the name, or create the tables first.`;
  }
}

async function pickTables(names: string[]): Promise<string[]> {
  const items = names.map((name) => ({ label: withoutIcons(name), name }));
  const options = { title: 'Add Staging Tables', placeHolder: 'Choose the tables to merge', ignoreFocusOut: true };
  const picked = await answered(vscode.window.showQuickPick(items, { ...options, canPickMany: true }));
  if (picked.length === 0) throw new vscode.CancellationError();
  return picked.map(({ name }) => name);
}

async function openSettings(subject: SubjectArgument): Promise<void> {
  await vscode.commands.executeCommand('tidemark.openReplicationSettings', subject);
}

/** Reads the staging schema afresh, lists the tables that the user picks, and opens the form for the rest. */
export async function addStagingTables(services: Services, subject: Subject): Promise<void> {
  const { server, jobs } = services;
  const scope = await prepareScope(services, subject.folder);
  const { folder } = scope;
  const { replication } = await chooseReplication(await chooseCatalog(server, folder), subject);
  const report = await jobs.run('Extracting metadata', 'extract', { sources: [replication] }, scope);
  if (report.status !== 'succeeded') return announceRun(services.output, report);
  await server.request('tidemark/rereadMetadata', { folder });

  const { schema, unlisted } = replicationNamed(await chooseCatalog(server, folder), replication);
  if (unlisted.length === 0) {
    throw new Failure(
      `The schema "${schema}" has no table left to add. Create one there, then run "Add Staging Tables".`,
    );
  }
  const picked = await pickTables(unlisted);
  await applyChanges(
    services,
    folder,
    picked.map((name) => ({ kind: 'key', path: ['replications', replication, 'tables', name], value: {} })),
  );
  await openSettings({ folder, replication });
}
