import { join, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import type { JobResults, ReportedDiagnostic } from '../../protocol/jobs';
import { runFailed, showRun } from '../display/run';
import { counted } from '../display/text';
import { scopeOf } from '../invocation/options';
import { perform } from '../invocation/perform';
import type { Terminal } from '../invocation/terminal';

export function addInit(program: Command): void {
  program
    .command('init')
    .description('create a catalog')
    .argument('[dir]', 'the folder to create it in', '.')
    .option('--sample', 'a working catalog with a shop database to load from')
    .action((dir: string, { sample = false }: { sample?: boolean }, command: Command) => {
      const scope = scopeOf(command);
      return perform(command, {
        kind: 'init',
        request: { sample },
        scope: { ...scope, folder: resolve(scope.folder, dir) },
        show: (result, terminal) => showInit(result, sample, terminal),
      });
    });
}

function showInit({ folder, files }: JobResults['init'], sample: boolean, { stdout, cwd }: Terminal): void {
  const path = relative(cwd, folder);
  const where = path === '' ? '' : ` in ${path}`;
  stdout.print(`Created${where}:`);
  for (const file of files) stdout.print(`  ${file}`);
  // Double quotes are the ones that every shell knows.
  const tidemark = path === '' ? 'tidemark' : `tidemark -C ${/^[\w./-]+$/.test(path) ? path : `"${path}"`}`;
  if (sample) stdout.print(`Next: ${tidemark} load`);
  else stdout.print(`Next, add a connection and a source to the catalog. Then: ${tidemark} extract`);
}

export function addExtract(program: Command): void {
  program
    .command('extract')
    .description("read the sources' structure into metadata/<source>.json")
    .argument('[source...]', 'default: every source')
    .option('--check', 'write nothing, and fail if a source differs from its metadata file')
    .action((sources: string[], { check }: { check?: boolean }, command: Command) =>
      perform(command, { kind: 'extract', request: { sources, check }, show: showRun, failed: runFailed }),
    );
}

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('find mistakes in the catalog, without connecting to anything')
    .action((_options: object, command: Command) =>
      perform(command, {
        kind: 'check',
        request: {},
        show: ({ diagnostics }, terminal) => showCheck(diagnostics, scopeOf(command).folder, terminal),
        failed: ({ diagnostics }) => diagnostics.some(({ severity }) => severity === 'error'),
      }),
    );
}

function showCheck(diagnostics: ReportedDiagnostic[], folder: string, { stdout, cwd }: Terminal): void {
  // The compilers' format, with a path from the working folder, is what terminals and CI turn into links.
  for (const { file, line, column, severity, code, message } of diagnostics) {
    stdout.print(`${relative(cwd, join(folder, file))}:${line}:${column}: ${severity}: ${message} [${code}]`);
  }
  const totals = ['error', 'warning', 'hint'].flatMap((severity) => {
    const count = diagnostics.filter((diagnostic) => diagnostic.severity === severity).length;
    return count > 0 ? [counted(count, severity)] : [];
  });
  stdout.print(totals.length > 0 ? `${totals.join(', ')}.` : 'No problems found.');
}
