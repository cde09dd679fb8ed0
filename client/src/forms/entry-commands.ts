/** The commands that add, change and remove the catalog's entries. */
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import type { CatalogChange, EntryPath, SettingValue } from '../../../server/src/protocol/edits';
import { Failure } from '../../../server/src/protocol/failure';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { chooseObject, ENABLED } from '../catalogs/choose-object';
import type { Command } from '../commands/register';
import { answered, ask, nameQuestion } from '../common/ask';
import type { Subject } from '../common/subject';
import { withoutIcons } from '../common/wording';
import { requireTrust } from '../engine/trust';
import { addExtracted } from '../jobs/add-extracted';
import { applyChanges } from '../jobs/apply-changes';
import { confirmSentences, type Draft } from '../jobs/review-changes';
import type { Services } from '../jobs/services';
import { EntryEditor } from './entry-editor';

/** What the subject is in the catalog's files; the catalog as a whole has the empty path. */
async function pathOf({ server }: Services, folder: string, subject: Subject): Promise<EntryPath> {
  const { entry, workspace, batch, parts, replicated } = subject;
  const [[part], [replica]] = [parts, replicated ?? []];
  if (entry) return entry;
  if (workspace !== undefined) return ['workspaces', workspace];
  if (batch !== undefined) return ['batches', batch];
  if (parts.length > 1 || (replicated?.length ?? 0) > 1) throw new Failure('Select one item at a time for this.');
  if (replica) return ['replications', replica.replication, ...(replica.table ? ['tables', replica.table] : [])];
  if (!part) return [];
  const { source, object } = part;
  if (object === undefined) return ['sources', source];
  const path = await server.request('tidemark/objectEntry', { folder, source, object });
  if (!path) throw new Failure(`The catalog no longer has ${object}.`);
  return path;
}

function nameOf(path: EntryPath): string {
  const last = path.at(-1);
  return typeof last === 'number' ? `step ${last + 1} of ${path[1]}` : `${last}`;
}

async function editEntry(services: Services, subject: Subject): Promise<void> {
  const { folder } = await chooseCatalog(services.server, subject.folder);
  const path = await pathOf(services, folder, subject);
  await new EntryEditor(
    services,
    folder,
    path,
    `Settings of ${path.length > 0 ? nameOf(path) : basename(folder)}`,
  ).run();
}

async function removeEntry(services: Services, subject: Subject): Promise<void> {
  const { server, secrets, environments } = services;
  const { folder, variables } = await chooseCatalog(server, subject.folder);
  const path = await pathOf(services, folder, subject);
  if (path.length === 0) throw new Failure('Choose Remove on an item in one of the Tidemark views.');
  const changes: CatalogChange[] = [{ kind: 'nested', path }];
  const { consequences, unusedVariables } = await server.request('tidemark/review', { folder, changes });
  const [part] = subject.parts;
  if (part?.object !== undefined && consequences.length === 0) {
    throw new Failure(`A glob takes ${part.object}, so it would still be loaded. Disable it instead.`);
  }
  const stored = Object.keys(await secrets.values({ folder, environment: environments.chosen(folder) }, variables));
  const orphans = unusedVariables.filter((name) => stored.includes(name));
  const forgotten = orphans.map((name) => `The stored secret ${name} is removed too.`);
  await confirmSentences(`Remove ${nameOf(path)} from the catalog?`, [...consequences, ...forgotten], 'Remove');
  await applyChanges(services, folder, changes);
  for (const environment of new Set([undefined, environments.chosen(folder)])) {
    for (const name of orphans) await secrets.remove({ folder, environment }, name);
  }
}

/** A command that asks for a name, and then for the entry's settings, from `first` on. */
function adding(
  section: string,
  noun: string,
  { first, value = {} }: { first?: EntryPath; value?: SettingValue } = {},
): Command {
  return async (services, subject) => {
    const { folder } = await chooseCatalog(services.server, subject.folder);
    const taken = await keysAt(services, folder, [section]);
    const name = await ask(`Add ${noun}`, nameQuestion(`What the catalog calls the ${noun.toLowerCase()}.`, taken));
    const path = [section, name];
    await new EntryEditor(services, folder, path, `${noun} ${name}`, { changes: [{ kind: 'key', path, value }] }).run(
      first,
    );
  };
}

async function keysAt({ server }: Services, folder: string, path: EntryPath): Promise<string[]> {
  const { rows } = await server.request('tidemark/entryPage', { folder, changes: [], path });
  return rows.map(({ key }) => `${key}`);
}

async function pickName(noun: string, entries: { name: string }[]): Promise<string> {
  const [only, another] = entries;
  if (!only) throw new Failure(`This catalog has no ${noun.toLowerCase()}. Run "Tidemark: Add ${noun}".`);
  if (!another) return only.name;
  const items = entries.map(({ name }) => ({ label: withoutIcons(name), name }));
  return (await answered(vscode.window.showQuickPick(items, { placeHolder: `Choose a ${noun.toLowerCase()}` }))).name;
}

/** A command for an object that its entry defines, and whose fields are known once it is extracted. */
function addingObject(noun: string, first: EntryPath): Command {
  return async (services, subject) => {
    requireTrust();
    const { folder, sources } = await chooseCatalog(services.server, subject.folder);
    const source = subject.parts[0]?.source ?? (await pickName('Source', sources));
    const objects = ['sources', source, 'objects'];
    if (first[0] === 'options' && !(await keysAt(services, folder, [...objects, '*', 'options'])).includes('files')) {
      throw new Failure(`${source} is not a source of files. Choose one that reads a folder or a bucket.`);
    }
    const taken = await keysAt(services, folder, objects);
    const name = await ask(`Add ${noun}`, nameQuestion('Its table gets this name in the target.', taken));
    const write = (_: Services, draft: Draft): Promise<void> => addExtracted(services, draft, source);
    await new EntryEditor(services, folder, [...objects, name], `${noun} ${name}`, { write }).run(first);
  };
}

async function addCheck(services: Services, subject: Subject): Promise<void> {
  const { folder, ...part } = await chooseObject(services.server, subject, ENABLED);
  await addItem(services, folder, await pathOf(services, folder, { parts: [part] }), 'checks');
}

async function addStep(services: Services, subject: Subject): Promise<void> {
  const catalog = await chooseCatalog(services.server, subject.folder);
  await addItem(services, catalog.folder, await batchPath(catalog, subject), 'steps');
}

async function addItem(services: Services, folder: string, path: EntryPath, list: string): Promise<void> {
  const { length } = await keysAt(services, folder, [...path, list]);
  await new EntryEditor(services, folder, path, `Settings of ${nameOf(path)}`).run([list, length]);
}

async function setSchedule(services: Services, subject: Subject): Promise<void> {
  const catalog = await chooseCatalog(services.server, subject.folder);
  const path = await batchPath(catalog, subject);
  await new EntryEditor(services, catalog.folder, [...path, 'schedule'], `Schedule of ${nameOf(path)}`).runOnce();
}

async function batchPath({ batches }: CatalogSummary, { batch }: Subject): Promise<EntryPath> {
  return ['batches', batch ?? (await pickName('Batch', batches))];
}

export const ENTRY_COMMANDS: Record<string, Command> = {
  editEntry,
  removeEntry,
  addWorkspace: adding('workspaces', 'Workspace', { value: { subset: true } }),
  addTemplate: adding('templates', 'Template'),
  addBatch: adding('batches', 'Batch', { first: ['steps', 0] }),
  addNotification: adding('notifications', 'Notification'),
  addQuery: addingObject('Query', ['sql']),
  addFileSet: addingObject('Set of Files', ['options', 'files']),
  addCheck,
  addStep,
  setSchedule,
};
