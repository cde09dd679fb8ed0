import { basename } from 'node:path';
import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { hasScheduledWork } from '../engine/controllers';
import { prepareScope } from '../jobs/prepare-scope';
import { notify } from '../common/notify';
import type { Services } from '../jobs/services';
import { withoutIcons } from '../common/wording';
import { answered } from '../common/ask';
import { showFailure } from './register';
import type { Subject } from '../common/subject';

export async function startController(services: Services, subject: Subject): Promise<void> {
  const { server, controllers, output } = services;
  const scope = await prepareScope(services, subject.folder);
  const { folder, environment = DEFAULT_ENVIRONMENT } = scope;
  if (!hasScheduledWork(await chooseCatalog(server, folder))) {
    throw new Failure('The controller would have nothing to do. Add a replication, or give a batch a schedule.');
  }
  if (controllers.isRunning(folder))
    return notify('information', `The controller of ${basename(folder)} is already on.`);
  output.appendLine(`[${new Date().toLocaleTimeString()}] Controller: ${folder}, environment ${environment}`);
  controllers.run(scope).catch((error: unknown) => showFailure(output, error));
}

export async function stopController({ controllers }: Services, subject: Subject): Promise<void> {
  const items = controllers.states
    .filter(({ folder }) => folder === (subject.folder ?? folder))
    .map(({ folder }) => ({ label: withoutIcons(basename(folder)), description: withoutIcons(folder), folder }));
  const placeHolder = 'Choose the controller to stop';
  const chosen = items.length > 1 ? await answered(vscode.window.showQuickPick(items, { placeHolder })) : items[0];
  if (!chosen) return notify('information', 'No controller is on in this window.');
  const runs = controllers.states.find(({ folder }) => folder === chosen.folder)?.runs.values() ?? [];
  const batches = [...new Set(runs)].filter((batch) => batch !== undefined);
  if (batches.length > 0) {
    const question = `Stop the controller, and abort the ${batches.length > 1 ? 'batches' : 'batch'} ${batches.join(', ')}?`;
    const detail = 'What has committed stays, and the rest is rolled back. "Restart Batch..." can finish it later.';
    await answered(vscode.window.showWarningMessage(question, { modal: true, detail }, 'Stop and Abort'));
  }
  controllers.stop(chosen.folder);
}

/** A saved file or a new secret may be the correction that a failing controller needs. It keeps its environment. */
export function followCorrections({ activity, controllers, server, secrets }: Services): vscode.Disposable {
  return activity.onDidReconfigure(async (folder) => {
    const state = controllers.states.find((it) => it.folder === folder);
    if (!state) return;
    const owner = { folder, environment: state.environment };
    const { variables } = await chooseCatalog(server, folder);
    controllers.reconsider({ ...owner, secrets: await secrets.values(owner, variables) });
  });
}
