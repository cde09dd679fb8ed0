import type { Command } from 'commander';
import type { JobResults } from '../protocol/jobs';
import { stderr, stdout } from './display/output';
import { showRun } from './display/run';
import { perform } from './perform';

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
        show: (result) => show(result, once),
        failed: ({ runs, errors }) => errors.length > 0 || runs.some(({ status }) => status === 'failed'),
      }),
    );
}

function show({ runs, errors }: JobResults['schedule'], once = false): void {
  for (const error of errors) stderr.labelled('error', error);
  if (!once) stdout.print('Stopped.');
  else if (runs.length === 0 && errors.length === 0) stdout.print('Nothing was due.');
}
