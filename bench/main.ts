// npm run bench -- [SCENARIO...] [--runs N] [--rows N]
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { startPostgres, type PostgresServer } from '../test/support/postgres';
import { compare } from './compare';
import { appendBackfilled, appendColumn } from './scenarios/append-column';
import { check } from './scenarios/check';
import { csvLoad } from './scenarios/csv-load';
import { jsonLoad, parquetLoad } from './scenarios/typed-loads';
import { editorCompletion, editorDiagnostics } from './scenarios/editor';
import { excelLoad } from './scenarios/excel-load';
import { firstLoad, firstLoadLarge } from './scenarios/first-load';
import {
  incremental,
  incrementalChecksums,
  incrementalPlain,
  incrementalRecent,
  largeUpdate,
  reload,
} from './scenarios/later-loads';
import { logChanged, logLargeTable, logTransaction } from './scenarios/log';
import { manyTables } from './scenarios/many-tables';
import { mariadbChecked, mariadbDeletes, mariadbLoad } from './scenarios/mariadb-load';
import { memoryLongValues, memoryManyRows } from './scenarios/memory';
import { memoryBlob, memoryQuery, memoryRejects } from './scenarios/memory-limits';
import { merge, mergeByCall } from './scenarios/merge';
import { history, incrementalDeletes, mirrorChanged, mirrorDeleted, mirrorUnchanged } from './scenarios/mirror';
import { newFile } from './scenarios/new-file';
import { checks, status } from './scenarios/operations';
import { masks, subset } from './scenarios/sandboxes';
import { populate } from './scenarios/populate';
import { profiling } from './scenarios/profiling';
import { smallMerge } from './scenarios/small-merge';
import { sqliteChanged } from './scenarios/sqlite-changed';
import { streamWriter } from './scenarios/stream-writer';
import { verify } from './scenarios/verify';

const SCENARIOS = [
  firstLoad,
  firstLoadLarge,
  reload,
  mirrorUnchanged,
  mirrorChanged,
  mirrorDeleted,
  largeUpdate,
  history,
  verify,
  logChanged,
  logLargeTable,
  logTransaction,
  incremental,
  incrementalDeletes,
  incrementalRecent,
  incrementalPlain,
  incrementalChecksums,
  mariadbChecked,
  mariadbDeletes,
  memoryManyRows,
  memoryLongValues,
  memoryBlob,
  memoryRejects,
  memoryQuery,
  profiling,
  checks,
  status,
  manyTables,
  mariadbLoad,
  csvLoad,
  parquetLoad,
  jsonLoad,
  excelLoad,
  newFile,
  sqliteChanged,
  appendColumn,
  appendBackfilled,
  merge,
  mergeByCall,
  smallMerge,
  streamWriter,
  populate,
  subset,
  masks,
  check,
  editorDiagnostics,
  editorCompletion,
];

function parseCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

async function bench(names: string[], { runs, rows }: { runs?: number; rows: number }): Promise<void> {
  let server: Promise<PostgresServer> | undefined;
  const postgres = (): Promise<PostgresServer> => (server ??= startPostgres({ durable: true }));
  const root = mkdtempSync(join(tmpdir(), 'tidemark-bench-'));
  process.once('exit', () => rmSync(root, { recursive: true, force: true }));
  console.log(`${availableParallelism()} x ${cpus()[0]?.model}, Node ${process.version}`);
  for (const scenario of SCENARIOS.filter(({ name }) => names.length === 0 || names.includes(name))) {
    const folder = mkdtempSync(join(root, 'scenario-'));
    if (!(await compare(scenario, { postgres, folder, rows }, runs ?? scenario.runs ?? 5))) process.exitCode = 1;
  }
}

void new Command('bench')
  .description('Times Tidemark beside its peers. Exits with 1 when a goal is missed.')
  .addArgument(new Argument('[scenario...]', 'default: all').choices(SCENARIOS.map(({ name }) => name)))
  .option('--runs <n>', 'timed runs of each contender (default: 5, and fewer for the longest)', parseCount)
  .option('--rows <n>', 'rows in the table; the goals are for the default', parseCount, 1_000_000)
  .action(bench)
  .parseAsync();
