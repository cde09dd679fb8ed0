import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogChange } from '../../../server/src/protocol/edits';
import type { ObjectId } from '../../../server/src/protocol/grid';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { changeLevel } from '../commands/change-level';
import { reportingFailure } from '../commands/register';
import { unlessCancelled } from '../common/ask';
import { objectsOf, type Subject } from '../common/subject';
import { ChangeHistory } from '../jobs/change-history';
import { reviewed } from '../jobs/review-changes';
import type { Services } from '../jobs/services';
import { showData } from '../panels/data';
import { showPanel, type Handlers, type Panel } from '../panels/panel';
import { pickSetting, showsAdvancedOptions } from './pick-setting';
import { storedProfile } from './profile-hints';

/** By folder: the object that the grid goes to when it next asks for its rows. */
const toShow = new Map<string, ObjectId | undefined>();

export function showMetadataCatalog(services: Services, folder: string, object?: ObjectId): void {
  toShow.set(folder, object);
  const title = `Metadata Catalog: ${basename(folder)}`;
  showPanel({ name: 'metadata-catalog', subject: [folder], title }, (panel) => serve(services, folder, panel));
}

function serve(services: Services, folder: string, panel: Panel<'metadata-catalog'>): Handlers<'metadata-catalog'> {
  const { server } = services;
  const history = new ChangeHistory(services, folder);
  panel.own(
    server.onDidChangeCatalogs(() => panel.tell('changed')),
    vscode.workspace.onDidChangeConfiguration((it) => it.affectsConfiguration('tidemark') && panel.tell('changed')),
  );
  async function change(changes: CatalogChange[]): Promise<void> {
    // A switch removes nothing, and should not wait for a second analysis.
    if (changes.every((it) => it.kind === 'object' && it.setting.at(-1) === 'enabled')) return history.apply(changes);
    const draft = await unlessCancelled(reviewed(services, { folder, changes }));
    if (draft) await history.apply(draft.changes, draft.secrets);
  }
  return {
    async grid() {
      const show = toShow.get(folder);
      toShow.delete(folder);
      return { ...(await server.request('tidemark/grid', { folder })), advanced: showsAdvancedOptions(), show };
    },
    details: (id) => server.request('tidemark/gridDetails', { folder, ...id }),
    change,
    history: (direction) => history.go(direction),
    async pick({ setting, objects }) {
      const details = objects[0] && (await server.request('tidemark/gridDetails', { folder, ...objects[0] }));
      if (!details) return;
      const picked = await pickSetting(
        setting,
        details,
        objects.length > 1 ? `${objects.length} objects` : details.label,
        (signal) => storedProfile(services, folder, details.object, signal),
      );
      if (!picked) return;
      await change(objects.map((id) => ({ kind: 'object', ...id, setting: [setting], value: picked.value })));
    },
    async level(parts) {
      await reportingFailure(services.output, () => changeLevel(services, { folder, parts }));
    },
    async profile(id) {
      await vscode.commands.executeCommand('tidemark.showProfile', { folder, ...id });
    },
    async extract({ source }) {
      await vscode.commands.executeCommand('tidemark.extractMetadata', { folder, source });
    },
    preview: async ({ object, from }) => showData(services, folder, object, from),
    async openFile({ file, line }) {
      const selection = new vscode.Range(line - 1, 0, line - 1, 0);
      await vscode.window.showTextDocument(vscode.Uri.file(join(folder, basename(file))), { selection });
    },
  };
}

export async function openMetadataCatalog(services: Services, subject: Subject): Promise<void> {
  const { folder } = await chooseCatalog(services.server, subject.folder);
  showMetadataCatalog(services, folder, objectsOf(subject)[0]);
}
