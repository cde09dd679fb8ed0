import type { Command } from 'commander';
import { runFailed, showRun } from './display/run';
import { perform } from './perform';

export function addBatch(program: Command): void {
  const batch = program.command('batch').description('run a batch, or restart one that did not finish');
  batch
    .command('run')
    .description("run a batch's steps in order")
    .argument('<name>', 'its name under "batches"')
    .action((name: string, _options: object, command: Command) =>
      perform(command, { kind: 'batchRun', request: { name }, show: showRun, failed: runFailed }),
    );
  batch
    .command('restart')
    .description('repeat what a run of a batch did not finish')
    .argument('<run>', "the id of the batch's run")
    .action((runId: string, _options: object, command: Command) =>
      perform(command, { kind: 'batchRestart', request: { runId }, show: showRun, failed: runFailed }),
    );
}
