import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { JobScope, RunReport } from '../../../server/src/protocol/jobs';
import type { MonitoredObject, MonitoredRun } from '../../../server/src/protocol/webviews';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { announceRun } from '../jobs/announce-run';
import { prepareScope, scopeOf } from '../jobs/prepare-scope';
import { countsSoFar, differenceLines, runTitle, totals } from '../jobs/report-text';
import type { Services } from '../services';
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
  const { server, jobs, environments, output } = services;
  let timer: NodeJS.Timeout | undefined;
  panel.own(
    { dispose: () => clearTimeout(timer) },
    environments.onDidChange(() => panel.tell('changed')),
    jobs.onDidEndJob((job) => job.folder === folder && !job.quiet && panel.tell('changed')),
  );

  function readAgain(lastTookMs: number): void {
    const pause = Math.min(Math.max(lastTookMs * PAUSE_PER_READING, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
    if (!panel.closed.aborted) timer = setTimeout(() => panel.tell('changed'), pause);
  }

  async function confirmed(question: string, consequence: string, action: string, scope: JobScope): Promise<boolean> {
    const detail = `${consequence}\n\n${await originOf(services, scope)}.`;
    return (await vscode.window.showWarningMessage(question, { modal: true, detail }, action)) !== undefined;
  }

  return {
    async runs() {
      clearTimeout(timer);
      const started = Date.now();
      try {
        const scope = await scopeOf(services, await chooseCatalog(server, folder));
        const { runs } = await jobs.run('Reading runs', 'runs', {}, scope, { quiet: true, signal: panel.closed });
        return { origin: await originOf(services, scope), runs: runs.map((run) => monitored(run, runs)) };
      } finally {
        readAgain(Date.now() - started);
      }
    },
    rejects: async (which) => showRejectsGrid(services, folder, which),
    async abort({ runId, title }) {
      const scope = await scopeOf(services, await chooseCatalog(server, folder));
      const consequence = 'What it has committed stays, and the rest is rolled back.';
      if (!(await confirmed(`Abort ${title}?`, consequence, 'Abort', scope))) return;
      await jobs.run(`Aborting ${title}`, 'abort', { runId }, scope);
    },
    async restart({ runId, title }) {
      const scope = await prepareScope(services, folder);
      if (!(await confirmed(`Restart ${title}?`, 'What did not finish is run again.', 'Restart', scope))) return;
      announceRun(output, await jobs.run(title, 'batchRestart', { runId }, scope));
    },
  };
}

async function originOf(
  { server }: Services,
  { folder, environment = DEFAULT_ENVIRONMENT }: JobScope,
): Promise<string> {
  const { target = 'built-in' } = await chooseCatalog(server, folder);
  return `Environment ${environment}, target ${target}`;
}

function monitored(run: RunReport, all: RunReport[]): MonitoredRun {
  const ended = run.objects.map((it) => ({ ...it, warnings: [...it.warnings, ...differenceLines(it)] }));
  const unfinished = (run.progress ?? []).map((it): MonitoredObject => {
    const status = run.kind === 'batch' && it.phase !== 'waiting' ? 'running' : it.phase;
    return { name: it.name, status, error: null, warnings: [], ...countsSoFar(it) };
  });
  const stopped = run.kind === 'batch' && (run.status === 'failed' || run.status === 'aborted');
  const restartable = stopped && !all.some(({ restartOf }) => restartOf === run.runId);
  return { ...run, restartable, objects: [...ended, ...unfinished], title: runTitle(run), totals: totals(run) };
}
