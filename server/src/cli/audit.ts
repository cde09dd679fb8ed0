import type { Command } from 'commander';
import type { AuditReport } from '../protocol/levels';
import { stdout } from './display/output';
import { printTable } from './display/table';
import { positiveInteger } from './options';
import { perform } from './perform';

export function addAudit(program: Command): void {
  program
    .command('audit')
    .description('list the changes of levels and locks, newest first')
    .option('--limit <n>', 'how many to list (default: all)', positiveInteger)
    .action((request: { limit?: number }, command: Command) => perform(command, { kind: 'audit', request, show }));
}

function show({ entries, environment, target }: AuditReport): void {
  if (entries.length === 0)
    return stdout.print(`No level or lock was changed in ${target}, environment ${environment}.`);
  printTable(
    stdout,
    ['when', 'who', 'subject', 'from', 'to', 'why'].map((title) => ({ title })),
    entries.map(({ at, who, subject, from, to, reason }) => [at, who, subject, from ?? '', to, reason ?? '']),
  );
}
