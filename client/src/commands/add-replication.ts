import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { chooseReplication, replicationNamed } from '../catalogs/choose-replication';
import { answered, ask, nameQuestion } from '../common/ask';
import type { Subject, SubjectArgument } from '../common/subject';
import { withoutIcons } from '../common/wording';
import { requireTrust } from '../engine/trust';
import { announceRun } from '../jobs/announce-run';
import { applyChanges } from '../jobs/apply-changes';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';

const TITLE = 'Add Replication';

export async function addReplication(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const { folder, replications, sources } = await chooseCatalog(services.server, subject.folder);
  const taken = [...replications, ...sources].map(({ name }) => name);
  const replication = await ask(TITLE, nameQuestion('A name for the replication.', taken));
  const schema = await ask(TITLE, {
    key: 'schema',
    label: 'Staging Schema',
    prompt: 'The schema of the target whose tables receive the change records.',
    initial: replication,
    problem: (text) => (text.trim() === '' ? 'Give the name of a schema.' : undefined),
  });
  const path = ['replications', replication, 'schema'];
  await applyChanges(services, folder, [{ kind: 'key', path, value: schema }]);
  await addStagingTables(services, { folder, parts: [], replicated: [{ replication }] });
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
  const items = unlisted.map((name) => ({ label: withoutIcons(name), name }));
  const options = { title: 'Add Staging Tables', placeHolder: 'Choose the tables to merge', ignoreFocusOut: true };
  const picked = await answered(vscode.window.showQuickPick(items, { ...options, canPickMany: true }));
  await applyChanges(
    services,
    folder,
    picked.map(({ name }) => ({ kind: 'key', path: ['replications', replication, 'tables', name], value: {} })),
  );
  const opened: SubjectArgument = { folder, replication };
  await vscode.commands.executeCommand('tidemark.openReplicationSettings', opened);
}
