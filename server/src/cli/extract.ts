import type { Command } from 'commander';
import { runFailed, showRun } from './display/run';
import { perform } from './perform';

export function addExtract(program: Command): void {
  program
    .command('extract')
    .description("read the sources' structure into metadata/<source>.json")
    .argument('[source...]', 'default: every source')
    .action((sources: string[], _options: object, command: Command) =>
      perform(command, { kind: 'extract', request: { sources }, show: showRun, failed: runFailed }),
    );
}
