import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import { currentCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { hasScheduledWork, type ControllerState } from '../engine/controllers';
import type { Services } from '../jobs/services';

const PHASES = { running: 'on', stopping: 'stopping', failed: 'failed' };

/** The controller's switch. It shows while one runs, and otherwise where the current catalog has work for one. */
export function registerControllerStatus({ server, controllers }: Services): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('controller', vscode.StatusBarAlignment.Left);
  item.name = 'Tidemark Controller';
  let catalogs: CatalogSummary[] = [];

  function render(): void {
    const { states } = controllers;
    const shown = states.find(({ phase }) => phase !== 'failed') ?? states[0];
    const isOn = shown !== undefined && shown.phase !== 'failed';
    const isFailing = states.some(({ failures }) => failures.size > 0);
    void vscode.commands.executeCommand('setContext', 'tidemark.controllerIsOn', isOn);
    const current = currentCatalog(catalogs);
    if (!shown && !(vscode.workspace.isTrusted && current && hasScheduledWork(current))) return item.hide();
    const icon = isFailing ? 'warning' : isOn ? 'pulse' : 'circle-slash';
    item.text = `$(${icon}) Controller: ${shown ? PHASES[shown.phase] : 'off'}${isOn && isFailing ? ', failing' : ''}`;
    item.tooltip = [...states.flatMap(linesOf), `Click to ${isOn ? 'stop' : 'start'} the controller.`].join('\n');
    item.backgroundColor = isFailing ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.command = isOn ? 'tidemark.stopController' : 'tidemark.startController';
    item.show();
  }

  return vscode.Disposable.from(
    item,
    controllers.onDidChange(render),
    vscode.window.onDidChangeActiveTextEditor(render),
    vscode.workspace.onDidGrantWorkspaceTrust(render),
    server.onDidChangeCatalogs(async () => {
      catalogs = await server.catalogs();
      render();
    }),
  );
}

function linesOf({ folder, environment = DEFAULT_ENVIRONMENT, phase, failures }: ControllerState): string[] {
  const last = [...failures.values()].at(-1);
  return [
    `${basename(folder)}, environment ${environment}: ${PHASES[phase]}.`,
    ...(last ? [`Last failure, at ${last.at.toLocaleTimeString()}: ${last.message}`] : []),
  ];
}
