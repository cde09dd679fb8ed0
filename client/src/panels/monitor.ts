import { basename } from 'node:path';
import type { MonitoredObject, MonitoredRun } from '../../../server/src/protocol/webviews';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { scopeOf } from '../catalogs/job-scope';
import { unlessCancelled } from '../common/ask';
import { abortRun, restartBatch } from '../jobs/steer-run';
import { originOf } from '../jobs/origin';
import { recordedRuns, type RecordedRun } from '../jobs/recorded-runs';
import { countsSoFar, differenceLines, runTitle, totals } from '../engine/report-text';
import type { Services } from '../jobs/services';
import { showPanel, type Handlers, type Panel } from './panel';
import { showRejectsGrid } from './rejects';

const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 10_000;
/** A reading keeps everyone else out of an embedded target, so most of the time must be left to them. */
const PAUSE_PER_READING = 3;

export function showMonitor(services: Services, folder: string): void {
  const title = `Monitor: ${basename(folder)}`;
  showPanel({ name: 'monitor', subject: [folder], title }, (panel) => serve(services, folder, panel));
}

/** Each reading asks for the next. A hidden page is told nothing, so the polling rests until it is seen again. */
function serve(services: Services, folder: string, panel: Panel<'monitor'>): Handlers<'monitor'> {
  const { server, jobs, environments } = services;
  let timer: NodeJS.Timeout | undefined;
  let shown: { origin?: string; runs: RecordedRun[] } = { runs: [] };
  panel.own(
    { dispose: () => clearTimeout(timer) },
    environments.onDidChange(() => panel.tell('changed')),
    jobs.onDidEndJob((job) => job.folder === folder && !job.quiet && panel.tell('changed')),
  );

  function readAgain(lastTookMs: number): void {
    const pause = Math.min(Math.max(lastTookMs * PAUSE_PER_READING, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
    if (!panel.closed.aborted) timer = setTimeout(() => panel.tell('changed'), pause);
  }

  return {
    async runs() {
      clearTimeout(timer);
      const started = Date.now();
      try {
        const scope = await scopeOf(services, await chooseCatalog(server, folder));
        const [runs, origin] = [await recordedRuns(services, scope, panel.closed), await originOf(services, scope)];
        shown = { origin, runs: withEarlier(runs, origin === shown.origin ? shown.runs : []) };
        return { origin, runs: shown.runs.map(monitored) };
      } finally {
        readAgain(Date.now() - started);
      }
    },
    rejects: async (which) => showRejectsGrid(services, folder, which),
    abort: async (run) => void (await unlessCancelled(abortRun(services, { folder, run }))),
    restart: async (run) => void (await unlessCancelled(restartBatch(services, { folder, run }))),
  };
}

/** An embedded target that a run holds tells of that run alone, and the history should not vanish meanwhile. */
function withEarlier(runs: RecordedRun[], earlier: RecordedRun[]): RecordedRun[] {
  if (!runs.some(({ status }) => status === 'running')) return runs;
  const listed = new Set(runs.map(({ runId }) => runId));
  const ended = earlier.filter(({ runId, status }) => status !== 'running' && !listed.has(runId));
  return [...runs, ...ended.map((run) => ({ ...run, restartable: false }))];
}

function monitored(run: RecordedRun): MonitoredRun {
  const ended = run.objects.map((it) => ({ ...it, warnings: [...it.warnings, ...differenceLines(it)] }));
  const unfinished = (run.progress ?? []).map((it): MonitoredObject => {
    const status = run.kind === 'batch' && it.phase !== 'waiting' ? 'running' : it.phase;
    return { name: it.name, status, error: null, warnings: [], ...countsSoFar(it) };
  });
  return { ...run, objects: [...ended, ...unfinished], title: runTitle(run), totals: totals(run) };
}
