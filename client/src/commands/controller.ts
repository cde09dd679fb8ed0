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
  if (chosen) controllers.stop(chosen.folder);
  else notify('information', 'No controller is on in this window.');
}
