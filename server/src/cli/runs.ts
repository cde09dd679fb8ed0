import type { Command } from 'commander';
import type { RowCounts, RunReport } from '../protocol/jobs';
import { stdout } from './display/output';
import { countsShown, durationOf, showRun } from './display/run';
import { printFacts, printTable } from './display/table';
import { grouped } from './display/text';
import { perform } from './perform';

export function addRuns(program: Command): void {
  program
    .command('runs')
    .description('list the latest runs, or show one')
    .argument('[run]', "a run's id")
    .action((runId: string | undefined, _options: object, command: Command) =>
      perform(command, {
        kind: 'runs',
        request: { runId },
        show: ({ runs }) => (runId === undefined ? list(runs) : runs.forEach(detail)),
      }),
    );
}

function list(runs: RunReport[]): void {
  if (runs.length === 0) return stdout.print('No runs yet.');
  const texts = ['run', 'kind', 'status', 'environment', 'started'].map((title) => ({ title }));
  const counts = countsShown(runs.flatMap((run) => run.objects));
  const numbers = ['objects', ...counts, 'time'].map((title) => ({ title, alignRight: true }));
  const rows = runs.map((run) => [
    run.runId,
    run.kind === 'batch' ? `batch ${run.batch}` : run.kind,
    run.status,
    run.environment,
    run.startedAt.replace(/\.\d+/, ''),
    grouped(run.objects.length + (run.progress?.length ?? 0)),
    ...counts.map((count) => grouped(total(run, count))),
    durationOf(run) ?? '',
  ]);
  printTable(stdout, [...texts, ...numbers], rows);
}

function total({ objects, progress = [] }: RunReport, count: keyof RowCounts): number {
  const underWay = count === 'read' ? progress.map(({ rows }) => rows) : [];
  return [...objects.map((object) => object[count]), ...underWay].reduce((sum, rows) => sum + rows, 0);
}

function showProgress({ progress = [] }: RunReport): void {
  if (progress.length === 0) return;
  stdout.print();
  const rows = progress.map(({ name, phase, rows }) => [name, phase, grouped(rows)]);
  printTable(stdout, [{ title: 'under way' }, { title: 'phase' }, { title: 'rows', alignRight: true }], rows);
}

function detail(run: RunReport): void {
  printFacts(stdout, { Kind: run.kind, Started: run.startedAt, Environment: run.environment, Target: run.target });
  showProgress(run);
  showRun(run, stdout);
}
