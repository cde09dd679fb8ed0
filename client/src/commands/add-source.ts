import * as vscode from 'vscode';
import type { CatalogSummary, ObjectSummary } from '../../../server/src/protocol/catalogs';
import { Failure } from '../../../server/src/protocol/failure';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { answered, ask, nameQuestion } from '../common/ask';
import { notify } from '../common/notify';
import type { Subject } from '../common/subject';
import { counted, withoutIcons } from '../common/wording';
import { requireTrust } from '../engine/trust';
import { announceRun } from '../jobs/announce-run';
import { applyChanges } from '../jobs/apply-changes';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { addConnection } from './add-connection';
import { enablingChanges } from './set-enabled';

const TITLE = 'Add Source';

export async function addSource(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const { server, jobs } = services;
  if ((await server.catalogs()).length === 0) return addConnection(services, subject);
  const catalog = await chooseCatalog(server, subject.folder);
  const { folder } = catalog;
  const connection = await pickConnection(catalog);
  if (connection === undefined) return addConnection(services, { folder, parts: [] });
  const source = await sourceFor(services, catalog, connection);

  const report = await jobs.run(
    'Extracting metadata',
    'extract',
    { sources: [source] },
    await prepareScope(services, folder),
  );
  if (report.status !== 'succeeded') return announceRun(services.output, report);
  await server.request('tidemark/rereadMetadata', { folder });
  const picked = await pickObjects(source, await server.request('tidemark/objects', { folder, source }));
  const parts = picked.map(({ name }) => ({ source, object: name }));
  const changes = enablingChanges(parts, true);
  // A connection of the source's own name is the default. It was written only to give the source a first key.
  if (source === connection && picked.length > 0)
    changes.push({ kind: 'key', path: ['sources', source, 'connection'] });
  await applyChanges(services, folder, changes);

  const open = (command: string) => (): unknown => vscode.commands.executeCommand(command, { folder, source });
  notify('information', `Added the source ${source} with ${counted(picked.length, 'object')}.`, {
    ...(picked.length > 0 && { Load: open('tidemark.load') }),
    'Open Metadata Catalog': open('tidemark.openMetadataCatalog'),
  });
}

/** Undefined asks for a new one. */
async function pickConnection({ connections, target }: CatalogSummary): Promise<string | undefined> {
  if (connections.length === 0) return undefined;
  const items = connections.map((name) => ({
    label: withoutIcons(name),
    description: name === target ? 'the target' : '',
    name,
  }));
  const picked = await answered(
    vscode.window.showQuickPick([...items, { label: '$(add) Add Connection...', name: undefined }], {
      title: TITLE,
      placeHolder: 'Choose the connection to read from',
    }),
  );
  return picked.name;
}

/** Goes on with a source that an earlier try left with nothing to load, and otherwise writes a new one. */
async function sourceFor(services: Services, { folder, sources }: CatalogSummary, connection: string): Promise<string> {
  const unfinished = sources.find((source) => source.connection === connection && !source.objects?.enabled);
  if (unfinished) return unfinished.name;
  const taken = sources.map(({ name }) => name);
  const initial = taken.includes(connection) ? undefined : connection;
  const name = await ask(TITLE, nameQuestion('Its tables get a schema of this name in the target.', taken, initial));
  await applyChanges(services, folder, [{ kind: 'key', path: ['sources', name, 'connection'], value: connection }]);
  return name;
}

async function pickObjects(source: string, objects: ObjectSummary[]): Promise<ObjectSummary[]> {
  if (objects.length === 0) {
    throw new Failure(`${source} shows no table, view or file. Check where it points, and what its user may read.`);
  }
  const items = objects.map((object) => ({
    label: withoutIcons(object.label),
    description: object.estimatedRows === undefined ? undefined : `~${counted(object.estimatedRows, 'row')}`,
    object,
  }));
  const options = { title: `${TITLE}: Objects`, placeHolder: 'Choose what to load', ignoreFocusOut: true };
  const picked = await answered(vscode.window.showQuickPick(items, { ...options, canPickMany: true }));
  return picked.map(({ object }) => object);
}
