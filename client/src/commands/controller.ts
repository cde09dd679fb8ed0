import { basename } from 'node:path';
import * as vscode from 'vscode';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { prepareScope } from '../jobs/prepare-scope';
import { notify } from '../notify';
import { requireReplications } from '../replications/choose-replication';
import type { Services } from '../services';
import { withoutIcons } from '../wording';
import { answered } from './answered';
import { showFailure } from './register';
import type { Subject } from './subject';

export async function startController(services: Services, subject: Subject): Promise<void> {
  const { server, controllers, output } = services;
  const scope = await prepareScope(services, subject.folder);
  const { folder, environment = DEFAULT_ENVIRONMENT } = scope;
  requireReplications(await chooseCatalog(server, folder));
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
