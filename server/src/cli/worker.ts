import type { Command } from 'commander';
import { stdout } from './display/output';
import { positiveInteger } from './options';
import { perform } from './perform';

export function addWorker(program: Command): void {
  program
    .command('worker')
    .description("do batches' work from Temporal's task queue, until stopped")
    .option('--jobs <n>', 'how many loads, merges or schemas at once (default: 4)', positiveInteger)
    .action(({ jobs }: { jobs?: number }, command: Command) =>
      perform(command, { kind: 'worker', request: { jobs }, show: () => stdout.print('Stopped.') }),
    );
}
