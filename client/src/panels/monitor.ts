import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import type { JobScope, RunsRequest } from '../../../server/src/protocol/jobs';
import type { MonitoredObject, MonitoredRun } from '../../../server/src/protocol/webviews';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { scopeOf } from '../catalogs/job-scope';
import { unlessCancelled } from '../common/ask';
import { abortRun, restartBatch } from '../jobs/steer-run';
import { originOf } from '../jobs/origin';
import { recordedRuns, type RecordedRun, type RecordedRuns } from '../jobs/recorded-runs';
import { countsSoFar, differenceLines, objectStatus, runTitle, totals } from '../engine/report-text';
import { remediesOf, type Remedy } from '../jobs/run-remedies';
import type { Services } from '../jobs/services';
import { showPanel, type Handlers, type Panel } from './panel';
import { showRejectsGrid } from './rejects';

/** For an embedded target that something other than a run has open, whose end is no news. */
const RETRY_MS = 10_000;

export function showMonitor(services: Services, folder: string): void {
  const title = `Monitor: ${basename(folder)}`;
  showPanel({ name: 'monitor', subject: [folder], title }, (panel) => serve(services, folder, panel));
}

/** A hidden page is told nothing, so it reads nothing until it is seen again. */
function serve(services: Services, folder: string, panel: Panel<'monitor'>): Handlers<'monitor'> {
  const { server, activity } = services;
  let timer: NodeJS.Timeout | undefined;
  panel.own(
    { dispose: () => clearTimeout(timer) },
    activity.follow(panel, folder, () => panel.tell('changed')),
    activity.onDidProgress((changed) => changed === folder && panel.tell('progressed')),
  );

  async function read(request: RunsRequest): Promise<RecordedRuns & { catalog: CatalogSummary; scope: JobScope }> {
    const catalog = await chooseCatalog(server, folder);
    const scope = await scopeOf(services, catalog);
    return { catalog, scope, ...(await recordedRuns(services, scope, request, panel.closed)) };
  }

  return {
    async runs(request) {
      clearTimeout(timer);
      const { catalog, scope, runs, total, partial } = await read(request);
      if (partial && activity.running(folder).length === 0) timer = setTimeout(() => panel.tell('changed'), RETRY_MS);
      const shown = runs.map((run) => monitored(run, remediesOf(catalog, run)));
      return { origin: await originOf(services, scope), runs: shown, total, partial };
    },
    running: async () => activity.running(folder).map((run) => monitored({ ...run, restartable: false }, [])),
    async remedy({ runId, label }) {
      const { catalog, runs } = await read({ runId });
      const remedy = runs.flatMap((run) => remediesOf(catalog, run)).find((it) => it.label === label);
      if (remedy) await vscode.commands.executeCommand(remedy.command, remedy.subject);
    },
    rejects: async (which) => showRejectsGrid(services, folder, which),
    abort: async (run) => void (await unlessCancelled(abortRun(services, { folder, run }))),
    restart: async (run) => void (await unlessCancelled(restartBatch(services, { folder, run }))),
  };
}

function monitored(run: RecordedRun, remedies: Remedy[]): MonitoredRun {
  const ended = run.objects.map((it) => ({
    ...it,
    status: objectStatus(it),
    error: it.rolledBack ? null : it.error,
    warnings: [...it.warnings, ...differenceLines(it)],
  }));
  const unfinished = (run.progress ?? []).map((it): MonitoredObject => {
    const status = run.kind === 'batch' && it.phase !== 'waiting' ? 'running' : it.phase;
    return { name: it.name, status, error: null, warnings: [], ...countsSoFar(it) };
  });
  const labels = run.status === 'running' ? [] : remedies.map(({ label }) => label);
  return { ...run, objects: [...ended, ...unfinished], title: runTitle(run), totals: totals(run), remedies: labels };
}
