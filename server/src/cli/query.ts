import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { Failure, messageOf, UsageFailure } from '../protocol/failure';
import type { QueryReport } from '../protocol/jobs';
import { stdout } from './display/output';
import { printTable } from './display/table';
import { counted } from './display/text';
import { perform } from './perform';

export function addQuery(program: Command): void {
  program
    .command('query')
    .description('run SQL: read-only, except on an embedded database')
    .argument('[sql]', 'one statement; on an embedded database, a script')
    .option('--connection <name>', 'the connection to run it on (default: the target)')
    .option('--file <file>', 'read the SQL from this file')
    .action(async (sql: string | undefined, options: { connection?: string; file?: string }, command: Command) => {
      const request = { connection: options.connection, sql: await sqlOf(sql, options.file) };
      await perform(command, { kind: 'query', request, show });
    });
}

async function sqlOf(sql: string | undefined, file: string | undefined): Promise<string> {
  if (sql !== undefined && file === undefined) return sql;
  if (sql === undefined && file !== undefined) return readSql(file);
  throw new UsageFailure('Give the SQL either as an argument or with --file.');
}

async function readSql(file: string): Promise<string> {
  try {
    // The decoder drops a BOM, and refuses bytes that it could only replace.
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (error) {
    throw new Failure(`Cannot read ${file}: ${messageOf(error)}. --file takes a UTF-8 text file.`, { cause: error });
  }
}

function show({ columns, rows, rowCount }: QueryReport): void {
  if (columns.length === 0) return stdout.print(rowCount > 0 ? `Done: ${counted(rowCount, 'row')} changed.` : 'Done.');
  const isNumeric = (index: number): boolean => rows.every((row) => /^-?\d+(\.\d+)?$/.test(row[index] ?? '0'));
  printTable(
    stdout,
    columns.map((title, index) => ({ title, alignRight: isNumeric(index) })),
    rows.map((row) => row.map((value) => value ?? 'NULL')),
  );
  stdout.print(`(${counted(rowCount, 'row')})`);
}
