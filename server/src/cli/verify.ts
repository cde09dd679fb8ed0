import type { Command } from 'commander';
import { runFailed, showRun } from './display/run';
import { addParameter, type ParameterValues } from './options';
import { perform } from './perform';

export function addVerify(program: Command): void {
  program
    .command('verify')
    .description('compare the target with its sources, and list the keys that differ')
    .argument('[selector...]', 'shop, shop.orders, shop.public.orders or a glob; default: every enabled object')
    .option('--param <name=value>', "a parameter's value; repeat a name to give a list", addParameter)
    .action((selectors: string[], { param }: { param?: ParameterValues }, command: Command) =>
      perform(command, { kind: 'verify', request: { selectors, parameters: param }, show: showRun, failed: runFailed }),
    );
}
