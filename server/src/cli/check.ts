import { join, relative } from 'node:path';
import type { Command } from 'commander';
import type { ReportedDiagnostic } from '../protocol/jobs';
import { stdout } from './display/output';
import { counted } from './display/text';
import { scopeOf } from './options';
import { perform } from './perform';

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('find mistakes in the catalog, without connecting to anything')
    .action((_options: object, command: Command) =>
      perform(command, {
        kind: 'check',
        request: {},
        show: ({ diagnostics }) => show(diagnostics, scopeOf(command).folder),
        failed: ({ diagnostics }) => diagnostics.some(({ severity }) => severity === 'error'),
      }),
    );
}

function show(diagnostics: ReportedDiagnostic[], folder: string): void {
  // The compilers' format, with a path from the working folder, is what terminals and CI turn into links.
  for (const { file, line, column, severity, code, message } of diagnostics) {
    stdout.print(`${relative('.', join(folder, file))}:${line}:${column}: ${severity}: ${message} [${code}]`);
  }
  const totals = ['error', 'warning', 'hint'].flatMap((severity) => {
    const count = diagnostics.filter((diagnostic) => diagnostic.severity === severity).length;
    return count > 0 ? [counted(count, severity)] : [];
  });
  stdout.print(totals.length > 0 ? `${totals.join(', ')}.` : 'No problems found.');
}
