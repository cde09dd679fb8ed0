import { Argument, type Command } from 'commander';
import { LEVELS, type Level, type LevelReport } from '../protocol/levels';
import { stderr, stdout } from './display/output';
import { printableLine } from './display/text';
import { perform } from './perform';

export function addLevel(program: Command): void {
  program
    .command('level')
    .description('change how much the target keeps of objects or sources')
    .argument('<selector>', 'shop, shop.orders or a glob')
    .addArgument(
      new Argument(
        '<level>',
        'managed keeps the rows, registered a profile and sample, addressed only the metadata',
      ).choices(LEVELS),
    )
    .option('--yes', 'confirm that a demotion may remove data')
    .option('--reason <text>', 'why, for the audit log')
    .action((selector: string, level: Level, options: { yes?: boolean; reason?: string }, command: Command) =>
      perform(command, {
        kind: 'level',
        request: { selectors: [selector], level, ...options },
        show,
        failed: ({ status }) => status !== 'succeeded',
      }),
    );
}

function show({ objects, error, environment, target }: LevelReport): void {
  for (const { name, from, to, removes, warnings, error: own } of objects) {
    stdout.print(`${printableLine(name)}: ${from === to ? `stays ${to}` : `${from} to ${to}`}`);
    for (const phrase of removes) stdout.print(`  removes ${printableLine(phrase)}`);
    for (const warning of warnings) stderr.labelled('warning', `${printableLine(name)}: ${warning}`);
    if (own && !error?.includes(own)) stderr.labelled('error', `${printableLine(name)}: ${own}`);
  }
  if (error) stderr.labelled('error', error);
  else stdout.print(`Applied to the catalog and to ${target}, environment ${environment}.`);
}
