import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { Failure } from '../../../server/src/protocol/failure';
import type { JobResults } from '../../../server/src/protocol/jobs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { answered, ask, nameQuestion } from '../common/ask';
import { notify } from '../common/notify';
import type { Subject } from '../common/subject';
import { counted, withoutIcons } from '../common/wording';
import { requireTrust } from '../engine/trust';
import { addExtracted } from '../jobs/add-extracted';
import { prepareScope } from '../jobs/prepare-scope';
import type { Services } from '../jobs/services';
import { addConnection } from './add-connection';

const TITLE = 'Add Source';

/** Writes nothing until the objects are chosen. */
export async function addSource(services: Services, subject: Subject): Promise<void> {
  requireTrust();
  const { server, jobs } = services;
  if ((await server.catalogs()).length === 0) return addConnection(services, subject);
  const catalog = await chooseCatalog(server, subject.folder);
  const { folder } = catalog;
  const connection = await pickConnection(catalog);
  if (connection === undefined) return addConnection(services, { folder, parts: [] });
  const taken = [...catalog.sources, ...catalog.replications].map(({ name }) => name);
  const initial = taken.includes(connection) ? undefined : connection;
  const source = await ask(TITLE, nameQuestion('Its tables get a schema of this name in the target.', taken, initial));
  const { objects } = await jobs.run('Listing objects', 'browse', { connection }, await prepareScope(services, folder));
  const picked = await pickObjects(connection, objects);
  // A connection of the source's own name is the default.
  const value = {
    ...((source !== connection || picked.length === 0) && { connection }),
    ...(picked.length > 0 && { objects: Object.fromEntries(picked.map((key) => [key, {}])) }),
  };
  await addExtracted(services, { folder, changes: [{ kind: 'key', path: ['sources', source], value }] }, source);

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

async function pickObjects(connection: string, objects: JobResults['browse']['objects']): Promise<string[]> {
  if (objects.length === 0) {
    throw new Failure(`${connection} shows no table, view or file. Check where it points, and what its user may read.`);
  }
  const items = objects.map((object) => ({
    label: withoutIcons(object.label),
    description: object.estimatedRows === undefined ? undefined : `~${counted(object.estimatedRows, 'row')}`,
    object,
  }));
  const options = { title: `${TITLE}: Objects`, placeHolder: 'Choose what to load', ignoreFocusOut: true };
  const picked = await answered(vscode.window.showQuickPick(items, { ...options, canPickMany: true }));
  return picked.map(({ object }) => object.key);
}
