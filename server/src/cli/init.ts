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
  const next = sample ? 'run tidemark load' : 'add a connection and a source to the catalog, then run tidemark extract';
  stdout.print(`Next${where && `,${where}`}: ${next}.`);
}
