import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { CatalogChange } from '../../../server/src/protocol/edits';
import { Failure } from '../../../server/src/protocol/failure';
import type { PopulateAction, Written } from '../../../server/src/protocol/workspace-form';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { countRows, createStructure, populate, workspaceItems, type WorkspaceItem } from '../commands/populate';
import { createAndExecuteBatch, createBatch } from '../commands/populate-batch';
import { formOf, type WorkspaceId } from '../commands/populate-questions';
import { answered, ask, nameQuestion, unlessCancelled } from '../common/ask';
import type { Subject } from '../common/subject';
import { withoutIcons } from '../common/wording';
import { applyChanges } from '../jobs/apply-changes';
import { reviewed, writeDraft } from '../jobs/review-changes';
import type { Services } from '../jobs/services';
import { showPanel } from '../panels/panel';

const ACTIONS: Record<PopulateAction, (services: Services, id: WorkspaceId) => Promise<unknown>> = {
  createStructure,
  populate,
  createBatch,
  executeBatch: createAndExecuteBatch,
  useTemplate,
};

export function showPopulateForm(services: Services, id: WorkspaceId): void {
  const { folder, workspace } = id;
  const title = `Populate Workspace: ${workspace}`;
  showPanel({ name: 'populate-workspace', subject: [folder, workspace], title }, (panel) => {
    panel.own(services.server.onDidChangeCatalogs(() => panel.tell('changed')));
    return {
      form: () => services.server.request('tidemark/workspaceForm', id),
      change: ({ name, value }) => change(services, id, name, value),
      pickObjects: ({ source, chosen }) => unlessCancelled(pickObjects(services, id, source, chosen)),
      count: () => unlessCancelled(countRows(services, id)),
      act: async (action) => void (await unlessCancelled(ACTIONS[action](services, id))),
    };
  });
}

async function change(services: Services, id: WorkspaceId, name: string, value: Written | undefined): Promise<void> {
  const { settings } = await formOf(services, id);
  const old = settings.find((setting) => setting.name === name)?.own;
  const changes = changesBetween(['workspaces', id.workspace, name], old, value);
  const draft = { folder: id.folder, changes };
  const settled = name === 'masks' ? await unlessCancelled(reviewed(services, draft)) : draft;
  await writeDraft(services, settled ?? draft);
}

/** A map changes key by key and a list grows at its end, so that the rest keeps its layout and comments. */
function changesBetween(path: string[], old: Written | undefined, value: Written | undefined): CatalogChange[] {
  if (isDeepStrictEqual(old, value)) return [];
  if (Array.isArray(old) && Array.isArray(value) && isDeepStrictEqual(old, value.slice(0, old.length))) {
    return value.slice(old.length).map((item) => ({ kind: 'append', path, value: item }));
  }
  if (typeof old !== 'object' || typeof value !== 'object' || Array.isArray(old) || Array.isArray(value)) {
    return [{ kind: 'key', path, value }];
  }
  const [before, after] = [new Map(Object.entries(old)), new Map(Object.entries(value))];
  const keys = new Set([...before.keys(), ...after.keys()]);
  return [...keys].flatMap((key) => changesBetween([...path, key], before.get(key), after.get(key)));
}

async function useTemplate(services: Services, id: WorkspaceId): Promise<void> {
  const { settings } = await formOf(services, id);
  const names = settings.find(({ name }) => name === 'template')?.choices ?? [];
  if (names.length === 0) throw new Failure('The catalog has no template. Run "Tidemark: Add Template".');
  const items = names.map((name) => ({ label: withoutIcons(name), name }));
  const { name } = await answered(vscode.window.showQuickPick(items, { placeHolder: 'Choose a template' }));
  await change(services, id, 'template', name);
}

/** A glob that is already chosen is listed too, so that it can stay. */
async function pickObjects(services: Services, id: WorkspaceId, source: string, chosen: string[]): Promise<string[]> {
  const { sources } = await formOf(services, id);
  const objects = sources.find(({ name }) => name === source)?.objects ?? [];
  if (objects.length === 0) {
    throw new Failure('Choose a source that has enabled objects. Enable some in the Metadata Catalog.');
  }
  const items = [...new Set([...chosen, ...objects])].map((name) => ({
    label: withoutIcons(name),
    picked: chosen.includes(name),
    name,
  }));
  const picked = await answered(
    vscode.window.showQuickPick(items, { canPickMany: true, title: `Objects of ${source}`, ignoreFocusOut: true }),
  );
  return picked.map(({ name }) => name);
}

export async function populateWorkspace(services: Services, subject: Subject): Promise<void> {
  const { folder } = await chooseCatalog(services.server, subject.folder);
  showPopulateForm(services, { folder, workspace: subject.workspace ?? (await pickOrCreate(services, folder)) });
}

async function pickOrCreate(services: Services, folder: string): Promise<string> {
  const names = await services.server.request('tidemark/workspaceNames', { folder });
  if (names.length > 0) {
    const create: Partial<WorkspaceItem> & vscode.QuickPickItem = { label: '$(add) New Workspace...' };
    const { workspace } = await answered(
      vscode.window.showQuickPick([...workspaceItems(names), create], { placeHolder: 'Choose a workspace' }),
    );
    if (workspace !== undefined) return workspace;
  }
  const name = await ask('New Workspace', nameQuestion('A short code for the sandbox, such as qa.', names));
  await applyChanges(services, folder, [
    { kind: 'key', path: ['workspaces', name], value: { writeMode: 'overwrite', subset: true } },
  ]);
  return name;
}
