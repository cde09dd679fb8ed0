import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import type { JobResults } from '../protocol/jobs';
import { stdout } from './display/output';
import { scopeOf } from './options';
import { perform } from './perform';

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
        show: (result) => show(result, sample),
      });
    });
}

function show({ folder, files }: JobResults['init'], sample: boolean): void {
  const path = relative('.', folder);
  const where = path === '' ? '' : ` in ${path}`;
  stdout.print(`Created${where}:`);
  for (const file of files) stdout.print(`  ${file}`);
  // Double quotes are the ones that every shell knows.
  const tidemark = path === '' ? 'tidemark' : `tidemark -C ${/^[\w./-]+$/.test(path) ? path : `"${path}"`}`;
  if (sample) stdout.print(`Next: ${tidemark} load`);
  else stdout.print(`Next, add a connection and a source to the catalog. Then: ${tidemark} extract`);
}
