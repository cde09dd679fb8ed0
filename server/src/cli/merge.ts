import type { Command } from 'commander';
import { runFailed, showRun } from './display/run';
import { perform } from './perform';

export function addMerge(program: Command): void {
  program
    .command('merge')
    .description('merge the waiting change records of replications, creating the objects that are missing')
    .argument('[selector...]', 'sap or sap.orders; default: every replicated table')
    .option('--dry-run', 'show the statements and the rows that would change, and change nothing')
    .option('--yes', 'confirm a change of settings that removes merged rows')
    .action((selectors: string[], options: { dryRun?: boolean; yes?: boolean }, command: Command) =>
      perform(command, { kind: 'merge', request: { ...options, selectors }, show: showRun, failed: runFailed }),
    );
}
