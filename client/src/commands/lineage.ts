import { basename } from 'node:path';
import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import { objectNodeId, type FieldId, type LineageFocus } from '../../../server/src/protocol/lineage';
import { describeSubset } from '../../../server/src/protocol/subset-text';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { chooseObject, ENABLED } from '../catalogs/choose-object';
import { answered, unlessCancelled } from '../common/ask';
import type { Subject } from '../common/subject';
import { shortTime, withoutIcons } from '../common/wording';
import type { Services } from '../jobs/services';
import { showPanel, type Handlers, type Panel } from '../panels/panel';
import { countRows } from './populate';

/** By folder: what its page is turned to. */
const views = new Map<string, { focus: LineageFocus; select?: FieldId }>();

export async function showLineage(services: Services, subject: Subject): Promise<void> {
  const { folder } = await chooseCatalog(services.server, subject.folder);
  const { parts, replicated, workspace, schema, batch } = subject;
  const { source, object, field } = parts[0] ?? {};
  const select = object === undefined || field === undefined ? undefined : { node: objectNodeId(object), field };
  show(services, folder, { source, object, workspace, schema, batch, ...replicated?.[0] }, select);
}

export async function showReferences(services: Services, subject: Subject): Promise<void> {
  const { folder, workspaces } = await chooseCatalog(services.server, subject.folder);
  if (workspaces.length === 0) throw new Failure('The catalog has no workspace. Run "Tidemark: Populate Workspace".');
  const items = workspaces.map(({ name }) => ({ label: withoutIcons(name), name }));
  const workspace =
    subject.workspace ??
    (items.length === 1 ? items[0]?.name : undefined) ??
    (await answered(vscode.window.showQuickPick(items, { placeHolder: 'Choose a workspace' }))).name;
  show(services, folder, { workspace, references: true });
}

function show(services: Services, folder: string, focus: LineageFocus, select?: FieldId): void {
  views.set(folder, { focus, select });
  const title = `Lineage: ${basename(folder)}`;
  showPanel({ name: 'lineage', subject: [folder], title }, (panel) => serve(services, folder, panel));
}

function serve(services: Services, folder: string, panel: Panel<'lineage'>): Handlers<'lineage'> {
  const { server } = services;
  panel.own(
    { dispose: () => views.delete(folder) },
    server.onDidChangeCatalogs(() => panel.tell('changed')),
  );
  return {
    async lineage() {
      const { focus = {}, select } = views.get(folder) ?? {};
      views.set(folder, { focus });
      const lineage = await server.request('tidemark/lineage', { folder, focus });
      if (!lineage) throw new Failure('This folder no longer has a catalog.');
      return { ...lineage, focus, select };
    },
    focus: async (focus) => show(services, folder, focus),
    async choose() {
      const chosen = await unlessCancelled(chooseObject(server, { folder, parts: [] }, ENABLED));
      if (chosen) show(services, folder, { object: chosen.object });
    },
    open: async (part) => vscode.commands.executeCommand('tidemark.revealInFile', { ...part, folder }),
    async count({ workspace }) {
      const report = await unlessCancelled(countRows(services, { folder, workspace }));
      if (!report) return null;
      if (report.error !== null) throw new Failure(report.error);
      const tables = report.objects.map(({ name, table, status, read, error, warnings, subset }) => ({
        object: name,
        table,
        rows: status === 'succeeded' ? read : null,
        reasons: [...(error === null ? [] : [error]), ...(subset ? describeSubset(subset) : []), ...warnings],
      }));
      return { origin: `Counted at ${shortTime(report.startedAt)}, environment ${report.environment}`, tables };
    },
  };
}
