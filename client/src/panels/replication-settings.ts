import * as vscode from 'vscode';
import type { ReplicationId } from '../../../server/src/protocol/grid-replications';
import { applyChanges } from '../jobs/apply-changes';
import type { SubjectArgument } from '../common/subject';
import type { Services } from '../jobs/services';
import { showPanel, type Handlers, type Panel } from './panel';

type Name = 'replication-settings';

/** By panel: the table that its form shows, if not the replication itself. */
const shownTables = new Map<string, string | undefined>();

export function showReplicationSettings(
  services: Services,
  folder: string,
  { replication, table }: ReplicationId,
): void {
  const subject = [folder, replication];
  shownTables.set(JSON.stringify(subject), table);
  showPanel({ name: 'replication-settings', subject, title: `Replication Settings: ${replication}` }, (panel) =>
    serve(services, folder, replication, panel),
  );
}

function serve(services: Services, folder: string, replication: string, panel: Panel<Name>): Handlers<Name> {
  const { server, statuses } = services;
  const key = JSON.stringify([folder, replication]);
  panel.own(
    server.onDidChangeCatalogs(() => panel.tell('changed')),
    services.activity.watch(panel, folder),
    statuses.onDidOutdate(() => panel.tell('statusChanged')),
  );
  return {
    form: () => server.request('tidemark/replicationForm', { folder, replication, table: shownTables.get(key) }),
    show: async ({ table }) => void shownTables.set(key, table),
    status: async () => (vscode.workspace.isTrusted ? statuses.of(folder) : null),
    async change({ path, value, deactivates }) {
      if (deactivates && !(await confirmDeactivation(deactivates))) return;
      await applyChanges(services, folder, [{ kind: 'key', path, value }]);
    },
    async command(name) {
      const subject: SubjectArgument = { folder, replication, table: shownTables.get(key) };
      await vscode.commands.executeCommand(`tidemark.${name}`, subject);
    },
  };
}

async function confirmDeactivation(name: string): Promise<boolean> {
  const detail =
    'At the next merge, or when the controller next wakes, the merge table is backed up and then dropped with its view, ' +
    'stream and task. Queries that read them will fail. Reactivating starts from the newest backup, which is kept for ' +
    'the backup retention.';
  const answer = await vscode.window.showWarningMessage(`Deactivate ${name}?`, { modal: true, detail }, 'Deactivate');
  return answer !== undefined;
}
