import { type Command, InvalidArgumentError } from 'commander';
import type { LoadRequest } from '../protocol/jobs';
import { runFailed, showRun } from './display/run';
import { perform } from './perform';

type ParameterValues = NonNullable<LoadRequest['parameters']>;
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
    .option('--jobs <n>', 'how many objects to load at once', parseJobs)
    .option('--dry-run', 'show the statements and the rows that would change, and change nothing')
    .action((selectors: string[], { param, ...options }: LoadOptions, command: Command) =>
      perform(command, {
        kind: 'load',
        request: { ...options, selectors, parameters: param },
        show: showRun,
        failed: runFailed,
      }),
    );
}

function addParameter(argument: string, earlier: ParameterValues = {}): ParameterValues {
  const equals = argument.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  const name = argument.slice(0, equals);
  const value = argument.slice(equals + 1);
  const same = Object.entries(earlier).find(([known]) => known.toLowerCase() === name.toLowerCase());
  return same ? { ...earlier, [same[0]]: [same[1], value].flat() } : { ...earlier, [name]: value };
}

function parseJobs(argument: string): number {
  if (!/^[1-9]\d*$/.test(argument)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(argument);
}
