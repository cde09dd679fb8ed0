import * as vscode from 'vscode';
import { Environments } from './catalogs/environments';
import { LanguageServer } from './catalogs/language-server';
import { Secrets } from './catalogs/secrets';
import { addConnection, changeConnection } from './commands/add-connection';
import { addReplication, addStagingTables } from './commands/add-replication';
import { addSource } from './commands/add-source';
import { changeLevel } from './commands/change-level';
import { check } from './commands/check';
import { followCorrections, startController, stopController } from './commands/controller';
import { createSample, newCatalog } from './commands/create-catalog';
import { checkForDrift, extractMetadata } from './commands/extract-metadata';
import { showLineage, showReferences } from './commands/lineage';
import { load } from './commands/load';
import { loadWithOptions } from './commands/load-with-options';
import { merge, mergeDryRun } from './commands/merge';
import {
  openLevelControl,
  openMonitor,
  openReplicationSettings,
  previewSample,
  previewSource,
  previewTarget,
  showProfile,
  showRejects,
} from './commands/open-panels';
import { populate } from './commands/populate';
import { publish } from './commands/publish';
import { purgeDisabled } from './commands/purge-disabled';
import { registerCommands } from './commands/register';
import { dropLog, setUpLog } from './commands/log';
import { openOverview, prune, testNotifications } from './commands/operations';
import { revealInFile } from './commands/reveal-in-file';
import { runBatch } from './commands/run-batch';
import { runQuery } from './commands/run-query';
import { selectEnvironment } from './commands/select-environment';
import { disable, enable } from './commands/set-enabled';
import { setSecret } from './commands/set-secret';
import { suggestStrategies } from './commands/suggest';
import { verify, verifySettled } from './commands/verify';
import { resetWatermark, setWatermark, showWatermark } from './commands/watermark';
import { Activity } from './engine/activity';
import { Controllers } from './engine/controllers';
import { JobRunner } from './engine/job-runner';
import { ReplicationStatuses } from './engine/replication-statuses';
import { ENTRY_COMMANDS } from './forms/entry-commands';
import { openMetadataCatalog } from './forms/metadata-catalog';
import { populateWorkspace } from './forms/populate-workspace';
import { Overviews } from './jobs/overviews';
import { abortRun, restartBatch } from './jobs/steer-run';
import { registerCatalogTree } from './views/catalog-tree';
import { registerControllerStatus } from './views/controller-status';
import { registerEnvironmentStatus } from './views/environment-status';
import { registerOverviewStatus } from './views/overview-status';
import { registerReplicationsTree } from './views/replications-tree';
import { RunsTree } from './views/runs-tree';
import { registerWalkthrough } from './views/walkthrough';
import { registerWorkspacesTree } from './views/workspaces-tree';

const COMMANDS = {
  ...ENTRY_COMMANDS,
  abortRun,
  addConnection,
  addReplication,
  addSource,
  addStagingTables,
  changeConnection,
  changeLevel,
  check,
  checkForDrift,
  createSample,
  disable,
  enable,
  extractMetadata,
  load,
  loadWithOptions,
  merge,
  mergeDryRun,
  newCatalog,
  openLevelControl,
  openMetadataCatalog,
  openMonitor,
  openReplicationSettings,
  populate,
  populateWorkspace,
  previewSample,
  previewSource,
  previewTarget,
  prune,
  setUpLog,
  dropLog,
  publish,
  purgeDisabled,
  resetWatermark,
  restartBatch,
  revealInFile,
  runBatch,
  runQuery,
  selectEnvironment,
  setSecret,
  setWatermark,
  showLineage,
  showProfile,
  showReferences,
  showRejects,
  showWatermark,
  startController,
  stopController,
  suggestStrategies,
  testNotifications,
  verify,
  verifySettled,
};

let server: LanguageServer | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  server = new LanguageServer(context.asAbsolutePath('dist/server.js'));
  const output = vscode.window.createOutputChannel('Tidemark');
  const environments = new Environments(context.workspaceState);
  const secrets = new Secrets(context.secrets);
  const jobs = new JobRunner(context.asAbsolutePath('dist/cli.js'), output);
  const controllers = new Controllers(jobs);
  const basics = { server, output, environments, secrets, jobs, controllers };
  const activity = new Activity(basics, context.secrets.onDidChange);
  const statuses = new ReplicationStatuses({ ...basics, activity });
  const services = { ...basics, activity, statuses };
  const runs = new RunsTree(services);
  const overviews = new Overviews(services);

  context.subscriptions.push(
    jobs,
    controllers,
    activity,
    statuses,
    environments,
    registerCatalogTree(services),
    registerEnvironmentStatus(services),
    registerControllerStatus(services),
    overviews,
    registerOverviewStatus(services, overviews),
    registerReplicationsTree(services),
    registerWorkspacesTree(services),
    runs,
    registerWalkthrough(services, context.extension.id),
    followCorrections(services),
    registerCommands(services, {
      openOverview: (_, subject) => openOverview(services, subject, overviews),
      ...COMMANDS,
      refreshRuns: () => runs.refresh(),
      refreshReplications: () => statuses.refresh(),
    }),
    output,
  );
  await server.start();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
