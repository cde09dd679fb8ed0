/** Aborts and restarts recorded runs, from the palette, the Runs view and the Monitor. */
import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import type { JobScope } from '../../../server/src/protocol/jobs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { scopeOf } from '../catalogs/job-scope';
import { announceRun } from './announce-run';
import { originOf } from './origin';
import { prepareScope } from './prepare-scope';
import { recordedRuns, type RecordedRun } from './recorded-runs';
import { runTitle, totals } from '../engine/report-text';
import { requireTrust } from '../engine/trust';
import type { Services } from './services';
import { shortTime, withoutIcons } from '../common/wording';
import { answered } from '../common/ask';
import type { Subject } from '../common/subject';

type RunSubject = Pick<Subject, 'folder' | 'run'>;

export async function abortRun(services: Services, subject: RunSubject): Promise<void> {
  requireTrust();
  // A file that cannot be saved must not stand in the way of stopping a run.
  const scope = await scopeOf(services, await chooseCatalog(services.server, subject.folder));
  const running = (await recordedRuns(services, scope)).runs.filter(({ status }) => status === 'running');
  const run = await chooseRun(running, subject, { none: 'Nothing is running.', gone: 'That run has already ended.' });
  await confirm(services, scope, 'Abort', run, 'What it has committed stays, and the rest is rolled back.');
  await services.jobs.run(`Aborting ${runTitle(run)}`, 'abort', { runId: run.runId }, scope);
}

export async function restartBatch(services: Services, subject: RunSubject): Promise<void> {
  const scope = await prepareScope(services, subject.folder);
  // The engine refuses a named run whose batch has run since.
  const { runs } = await recordedRuns(services, scope, { runId: subject.run?.runId });
  const stopped = runs.filter(({ restartable }) => restartable);
  const run = await chooseRun(stopped, subject, {
    none: 'No recent batch has anything left to do. "Tidemark: Run Batch" runs one from its start.',
    gone: 'That run has nothing left to restart.',
  });
  await confirm(services, scope, 'Restart', run, 'What did not finish is run again.');
  announceRun(services.output, await services.jobs.run(runTitle(run), 'batchRestart', { runId: run.runId }, scope));
}

async function chooseRun(
  runs: RecordedRun[],
  { run: wanted }: RunSubject,
  { none, gone }: { none: string; gone: string },
): Promise<RecordedRun> {
  const [first, second] = runs.filter(({ runId }) => runId === (wanted?.runId ?? runId));
  if (!first) throw new Failure(wanted ? gone : none);
  if (!second) return first;
  const items = runs.map((run) => ({
    label: withoutIcons(runTitle(run)),
    description: `${shortTime(run.startedAt)} · ${totals(run)}`,
    run,
  }));
  return (await answered(vscode.window.showQuickPick(items, { placeHolder: 'Choose a run' }))).run;
}

async function confirm(
  services: Services,
  scope: JobScope,
  action: string,
  run: RecordedRun,
  consequence: string,
): Promise<void> {
  const detail = `It started at ${shortTime(run.startedAt)}. ${consequence}\n\n${await originOf(services, scope)}.`;
  await answered(vscode.window.showWarningMessage(`${action} ${runTitle(run)}?`, { modal: true, detail }, action));
}
