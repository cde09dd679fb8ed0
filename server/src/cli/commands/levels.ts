import { Argument, type Command } from 'commander';
import { LEVELS, type AuditReport, type Level, type LevelReport } from '../../protocol/levels';
import { printTable } from '../display/table';
import { printableLine } from '../display/text';
import { positiveInteger } from '../invocation/options';
import { perform } from '../invocation/perform';
import type { Terminal } from '../invocation/terminal';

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
        show: showLevel,
        failed: ({ status }) => status !== 'succeeded',
      }),
    );
}

function showLevel({ objects, error, environment, target }: LevelReport, { stdout, stderr }: Terminal): void {
  for (const { name, from, to, removes, warnings, error: own } of objects) {
    stdout.print(`${printableLine(name)}: ${from === to ? `stays ${to}` : `${from} to ${to}`}`);
    for (const phrase of removes) stdout.print(`  removes ${printableLine(phrase)}`);
    for (const warning of warnings) stderr.labelled('warning', `${printableLine(name)}: ${warning}`);
    if (own && !error?.includes(own)) stderr.labelled('error', `${printableLine(name)}: ${own}`);
  }
  if (error) stderr.labelled('error', error);
  else stdout.print(`Applied to the catalog and to ${target}, environment ${environment}.`);
}

export function addAudit(program: Command): void {
  program
    .command('audit')
    .description('list the changes of levels and locks, newest first')
    .option('--limit <n>', 'how many to list (default: all)', positiveInteger)
    .action((request: { limit?: number }, command: Command) =>
      perform(command, { kind: 'audit', request, show: showAudit }),
    );
}

function showAudit({ entries, environment, target }: AuditReport, { stdout }: Terminal): void {
  if (entries.length === 0)
    return stdout.print(`No level or lock was changed in ${target}, environment ${environment}.`);
  printTable(
    stdout,
    ['when', 'who', 'subject', 'from', 'to', 'why'].map((title) => ({ title })),
    entries.map(({ at, who, subject, from, to, reason }) => [at, who, subject, from ?? '', to, reason ?? '']),
  );
}
