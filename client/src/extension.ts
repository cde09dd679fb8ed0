import * as vscode from 'vscode';
import { Environments } from './catalogs/environments';
import { LanguageServer } from './catalogs/language-server';
import { Secrets } from './catalogs/secrets';
import { addConnection } from './commands/add-connection';
import { addSource } from './commands/add-source';
import { changeLevel } from './commands/change-level';
import { check } from './commands/check';
import { createSample } from './commands/create-sample';
import { extractMetadata } from './commands/extract-metadata';
import { load } from './commands/load';
import { loadWithOptions } from './commands/load-with-options';
import { newCatalog } from './commands/new-catalog';
import { openLevelControl } from './commands/open-level-control';
import { openMetadataCatalog } from './commands/open-metadata-catalog';
import { previewSample, previewSource, previewTarget } from './commands/preview-data';
import { publish } from './commands/publish';
import { purgeDisabled } from './commands/purge-disabled';
import { registerCommands } from './commands/register';
import { revealInFile } from './commands/reveal-in-file';
import { runQuery } from './commands/run-query';
import { selectEnvironment } from './commands/select-environment';
import { disable, enable } from './commands/set-enabled';
import { setSecret } from './commands/set-secret';
import { showProfile } from './commands/show-profile';
import { showRejects } from './commands/show-rejects';
import { verify } from './commands/verify';
import { resetWatermark, setWatermark, showWatermark } from './commands/watermark';
import { JobRunner } from './jobs/job-runner';
import { registerCatalogTree } from './views/catalog-tree';
import { registerEnvironmentStatus } from './views/environment-status';
import { RunsTree } from './views/runs-tree';

const COMMANDS = {
  addConnection,
  addSource,
  changeLevel,
  check,
  createSample,
  disable,
  enable,
  extractMetadata,
  load,
  loadWithOptions,
  newCatalog,
  openLevelControl,
  openMetadataCatalog,
  previewSample,
  previewSource,
  previewTarget,
  publish,
  purgeDisabled,
  resetWatermark,
  revealInFile,
  runQuery,
  selectEnvironment,
  setSecret,
  setWatermark,
  showProfile,
  showRejects,
  showWatermark,
  verify,
};

let server: LanguageServer | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  server = new LanguageServer(context.asAbsolutePath('dist/server.js'));
  const output = vscode.window.createOutputChannel('Tidemark');
  const environments = new Environments(context.workspaceState);
  const secrets = new Secrets(context.secrets);
  const jobs = new JobRunner(context.asAbsolutePath('dist/cli.js'), output);
  const services = { server, output, environments, secrets, jobs };
  const runs = new RunsTree(services);

  context.subscriptions.push(
    jobs,
    environments,
    registerCatalogTree(services),
    registerEnvironmentStatus(services),
    runs,
    registerCommands(services, { ...COMMANDS, refreshRuns: () => runs.refresh() }),
    output,
  );
  await server.start();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
