import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { Failure, messageOf, UsageFailure } from '../../protocol/failure';
import type { RejectsReport, RunsRequest, StoredReject } from '../../protocol/jobs';
import type { RowCounts, RunReport } from '../../protocol/runs';
import type { Output } from '../display/output';
import { LongList } from '../display/long-list';
import { countsShown, durationOf, showRun } from '../display/run';
import { printFacts, printTable, type Column } from '../display/table';
import { counted, grouped, shortTime } from '../display/text';
import { globalOptions, positiveInteger } from '../invocation/options';
import { perform } from '../invocation/perform';
import { terminalOf } from '../invocation/terminal';

export function addQuery(program: Command): void {
  program
    .command('query')
    .description('run SQL: read-only, except on an embedded database')
    .argument('[sql]', 'one statement; on an embedded database, a script')
    .option('--connection <name>', 'the connection to run it on (default: the target)')
    .option('--file <file>', 'read the SQL from this file')
    .action(async (sql: string | undefined, options: { connection?: string; file?: string }, command: Command) => {
      const request = { connection: options.connection, sql: await sqlOf(sql, options.file, terminalOf(command).cwd) };
      await printQuery(command, request);
    });
}

type Row = (string | null)[];

function printQuery(command: Command, request: { connection?: string; sql: string }): Promise<void> {
  let columns: string[] = [];
  const list = new LongList<Row>(terminalOf(command).stdout, globalOptions(command).json, {
    key: 'rows',
    head: () => ({ columns }),
    columns: (first) =>
      columns.map((title, index) =>
        queryColumn(
          title,
          first.map((row) => row[index]),
        ),
      ),
    cells: (row) => row.map((value) => value ?? 'NULL'),
  });
  return perform(command, {
    kind: 'query',
    request,
    sink: {
      rows(part) {
        ({ columns } = part);
        return list.add(part.rows);
      },
    },
    json: (report) => ({ ...report, rows: list.held }),
    show({ rowCount }, { stdout }) {
      if (columns.length === 0)
        return stdout.print(rowCount > 0 ? `Done: ${counted(rowCount, 'row')} changed.` : 'Done.');
      list.print();
      stdout.print(`(${counted(rowCount, 'row')})`);
    },
  });
}

function queryColumn(title: string, values: (string | null | undefined)[]): Column {
  return { title, alignRight: values.every((value) => /^-?\d+(\.\d+)?$/.test(value ?? '0')) };
}

async function sqlOf(sql: string | undefined, file: string | undefined, cwd: string): Promise<string> {
  if (sql !== undefined && file === undefined) return sql;
  if (sql === undefined && file !== undefined) return readSql(file, cwd);
  throw new UsageFailure('Give the SQL either as an argument or with --file.');
}

async function readSql(file: string, cwd: string): Promise<string> {
  try {
    // The decoder drops a BOM, and refuses bytes that it could only replace.
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(resolve(cwd, file)));
  } catch (error) {
    throw new Failure(`Cannot read ${file}: ${messageOf(error)}. --file takes a UTF-8 text file.`, { cause: error });
  }
}

export function addRuns(program: Command): void {
  program
    .command('runs')
    .description('list the latest runs, or show one')
    .argument('[run]', "a run's id")
    .option('--object <selector>', 'only those of these objects, or of this batch')
    .addOption(
      new Option('--status <status>', 'only those with this status').choices([
        'running',
        'succeeded',
        'failed',
        'aborted',
      ]),
    )
    .option('--since <time>', 'only those that started since: 12h, 7d, 2024-01-31 or 2024-01-31T08:00')
    .option('--limit <n>', 'how many to list (default: 50)', positiveInteger)
    .option('--offset <n>', 'how many to pass over, for a later page', (n) => (n === '0' ? 0 : positiveInteger(n)))
    .action((runId: string | undefined, filter: RunsRequest, command: Command) => {
      const isFiltered = Object.keys(filter).length > 0;
      if (runId !== undefined && isFiltered)
        throw new UsageFailure("Give either a run's id, or options that filter the list.");
      return perform(command, {
        kind: 'runs',
        request: { ...filter, runId },
        show: ({ runs }, { stdout, env = process.env }) => {
          if (runId !== undefined) runs.forEach((run) => detail(stdout, run));
          else if (runs.length === 0) stdout.print(isFiltered ? 'No run matches.' : 'No runs yet.');
          else list(stdout, runs, stdout.stream.columns || Number(env.COLUMNS) || WIDTH_OF_A_LOG);
        },
      });
    });
}

const WIDTH_OF_A_LOG = 120;
/** In the order in which they give way. A run's id has its start too. */
const DISPENSABLE = ['started', 'environment', 'objects', 'deleted', 'updated', 'inserted', 'rejected', 'read', 'time'];

function list(stdout: Output, runs: RunReport[], width: number): void {
  const texts = ['run', 'kind', 'status', 'environment', 'started'].map((title) => ({ title }));
  const counts = countsShown(runs.flatMap((run) => run.objects));
  const numbers = ['objects', ...counts, 'time'].map((title) => ({ title, alignRight: true }));
  const rows = runs.map((run) => [
    run.runId,
    run.kind === 'batch' ? `batch ${run.batch}` : run.kind,
    run.status,
    run.environment,
    shortTime(run.startedAt),
    grouped(run.objects.length + (run.progress?.length ?? 0)),
    ...counts.map((count) => grouped(total(run, count))),
    durationOf(run) ?? '',
  ]);
  printTable(stdout, [...texts, ...numbers], rows, { width, dispensable: DISPENSABLE });
}

function total({ objects, progress = [] }: RunReport, count: keyof RowCounts): number {
  const underWay = count === 'read' ? progress.map(({ rows }) => rows) : [];
  return [...objects.map((object) => object[count]), ...underWay].reduce((sum, rows) => sum + rows, 0);
}

function showProgress(stdout: Output, { progress = [] }: RunReport): void {
  if (progress.length === 0) return;
  stdout.print();
  const rows = progress.map(({ name, phase, rows }) => [name, phase, grouped(rows)]);
  printTable(stdout, [{ title: 'under way' }, { title: 'phase' }, { title: 'rows', alignRight: true }], rows);
}

function detail(stdout: Output, run: RunReport): void {
  printFacts(stdout, { Kind: run.kind, Started: run.startedAt, Environment: run.environment, Target: run.target });
  showProgress(stdout, run);
  showRun(run, { stdout, stderr: stdout }, true);
}

export function addRejects(program: Command): void {
  program
    .command('rejects')
    .description('list the rows that loads rejected, newest first')
    .argument('[object]', 'a selector, such as shop.orders')
    .option('--run <id>', 'only those of this run')
    .option('--limit <n>', 'how many to list (default: 100)', positiveInteger)
    .action((object: string | undefined, { run, limit }: { run?: string; limit?: number }, command: Command) => {
      const list = new LongList<StoredReject>(terminalOf(command).stdout, globalOptions(command).json, {
        key: 'rejects',
        columns: () => ['run', 'object', 'kind', 'position', 'field', 'reason', 'raw'].map((title) => ({ title })),
        cells: (row) => [row.runId, row.object, row.kind, row.position, row.field ?? '', row.reason, row.raw],
      });
      return perform(command, {
        kind: 'rejects',
        request: { object, runId: run, limit },
        sink: { rejects: (part) => list.add(part) },
        json: (report) => ({ ...report, rejects: list.held }),
        show: (report, { stdout }) => showRejects(stdout, list, report, run),
      });
    });
}

function showRejects(stdout: Output, list: LongList<StoredReject>, report: RejectsReport, run?: string): void {
  const { total, environment, target } = report;
  const place = `${target}, environment ${environment}`;
  if (total === 0) return stdout.print(`No rejected rows ${run === undefined ? '' : `of a run "${run}" `}in ${place}.`);
  list.print();
  const more = list.count < total ? ' --limit shows more.' : '';
  stdout.print(`${grouped(list.count)} of ${counted(total, 'rejected row')} in ${place}.${more}`);
}
