import type { Command } from 'commander';
import type { JobResults } from '../../protocol/jobs';
import { runFailed, showRun } from '../display/run';
import { positiveInteger } from '../invocation/options';
import { perform } from '../invocation/perform';
import type { Terminal } from '../invocation/terminal';

export function addBatch(program: Command): void {
  const batch = program.command('batch').description('run a batch, or restart one that did not finish');
  batch
    .command('run')
    .description("run a batch's steps in order")
    .argument('<name>', 'its name under "batches"')
    .option('--date <day>', 'the day that $run_date stands for, such as 2024-01-31')
    .action((name: string, { date }: { date?: string }, command: Command) =>
      perform(command, { kind: 'batchRun', request: { name, date }, show: showRun, failed: runFailed }),
    );
  batch
    .command('restart')
    .description('repeat what a run of a batch did not finish')
    .argument('<run>', "the id of the batch's run")
    .action((runId: string, _options: object, command: Command) =>
      perform(command, { kind: 'batchRestart', request: { runId }, show: showRun, failed: runFailed }),
    );
}

export function addSchedule(program: Command): void {
  program
    .command('schedule')
    .description('run batches and merges as they fall due, and remove what is past its retention')
    .option('--once', 'do what is due now, and end')
    .action(({ once }: { once?: boolean }, command: Command) =>
      perform(command, {
        kind: 'schedule',
        request: { once },
        showRun,
        show: (result, terminal) => showSchedule(result, terminal, once),
        json: ({ runs, errors }) => ({ runs, errors: errors.map(({ message }) => message) }),
        failed: ({ runs, errors }) => errors.length > 0 || runs.some(({ status }) => status === 'failed'),
      }),
    );
}

function showSchedule({ runs, errors }: JobResults['schedule'], { stdout, stderr }: Terminal, once = false): void {
  for (const { message } of errors) stderr.labelled('error', message);
  if (!once) stdout.print('Stopped.');
  else if (runs.length === 0 && errors.length === 0) stdout.print('Nothing was due.');
}

export function addWorker(program: Command): void {
  program
    .command('worker')
    .description("do batches' work from Temporal's task queue, until stopped")
    .option('--jobs <n>', 'how many loads, merges or schemas at once (default: 4)', positiveInteger)
    .action(({ jobs }: { jobs?: number }, command: Command) =>
      perform(command, { kind: 'worker', request: { jobs }, show: (_result, { stdout }) => stdout.print('Stopped.') }),
    );
}

export function addAbort(program: Command): void {
  program
    .command('abort')
    .description('stop a run, wherever it was started, and roll back what it has not committed')
    .argument('<run>', "a run's id")
    .action((runId: string, _options: object, command: Command) =>
      perform(command, {
        kind: 'abort',
        request: { runId },
        show: showAbort,
        failed: ({ status }) => status === 'running',
      }),
    );
}

function showAbort({ runId, status }: JobResults['abort'], { stdout }: Terminal): void {
  if (status === 'aborted') stdout.print(`Run ${runId} was aborted. What had not been committed was rolled back.`);
  else if (status === 'running') stdout.print(`Run ${runId} was asked to stop, and has not yet. See "tidemark runs".`);
  else stdout.print(`Run ${runId} ${status} before it could be aborted.`);
}
