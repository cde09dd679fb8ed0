import type { Command } from 'commander';
import type { RejectsReport } from '../protocol/jobs';
import { stdout } from './display/output';
import { printTable } from './display/table';
import { counted, grouped } from './display/text';
import { positiveInteger } from './options';
import { perform } from './perform';

export function addRejects(program: Command): void {
  program
    .command('rejects')
    .description('list the rows that loads rejected, newest first')
    .argument('[object]', 'a selector, such as shop.orders')
    .option('--run <id>', 'only those of this run')
    .option('--limit <n>', 'how many to list (default: 100)', positiveInteger)
    .action((object: string | undefined, { run, limit }: { run?: string; limit?: number }, command: Command) =>
      perform(command, {
        kind: 'rejects',
        request: { object, runId: run, limit },
        show: (report) => show(report, run),
      }),
    );
}

function show({ rejects, total, environment, target }: RejectsReport, run?: string): void {
  const place = `${target}, environment ${environment}`;
  if (total === 0) return stdout.print(`No rejected rows ${run === undefined ? '' : `of a run "${run}" `}in ${place}.`);
  printTable(
    stdout,
    ['run', 'object', 'kind', 'position', 'field', 'reason', 'raw'].map((title) => ({ title })),
    rejects.map((row) => [row.runId, row.object, row.kind, row.position, row.field ?? '', row.reason, row.raw]),
  );
  const more = rejects.length < total ? ' --limit shows more.' : '';
  stdout.print(`${grouped(rejects.length)} of ${counted(total, 'rejected row')} in ${place}.${more}`);
}
