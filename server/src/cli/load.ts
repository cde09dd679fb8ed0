import type { Command } from 'commander';
import type { LoadRequest } from '../protocol/jobs';
import { runFailed, showRun } from './display/run';
import { addParameter, positiveInteger, type ParameterValues } from './options';
import { perform } from './perform';

type LoadOptions = Omit<LoadRequest, 'selectors' | 'parameters'> & { param?: ParameterValues };

export function addLoad(program: Command): void {
  program
    .command('load')
    .description('load objects into the target')
    .argument('[selector...]', 'shop, shop.orders, shop.public.orders or a glob; default: every enabled object')
    .option('--group <group>', 'only the objects with this loadGroup')
    .option('--full', 'make this one load a full load')
    .option('--allow-deletes', 'let the load empty a table or pass maxDeletePercent')
    .option('--param <name=value>', "a parameter's value; repeat a name to give a list", addParameter)
    .option('--jobs <n>', 'how many objects to load at once', positiveInteger)
    .option('--dry-run', 'show the statements and the rows that would change, and change nothing')
    .option('--purge-disabled', 'drop the columns of disabled fields; lists them unless --yes is given')
    .option('--yes', 'confirm --purge-disabled')
    .action((selectors: string[], { param, ...options }: LoadOptions, command: Command) =>
      perform(command, {
        kind: 'load',
        request: { ...options, selectors, parameters: param },
        show: showRun,
        failed: runFailed,
      }),
    );
}
