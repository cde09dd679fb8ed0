import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { SourceDriver, Writer } from './source';
import { statementFor, type Dialect } from './statements';

const DIALECT: Dialect = {
  time: 'datetime',
  truncate: (table) => `delete from ${table}`,
  // Any value fits a field as it is.
  retype: () => '',
};

/** The real `sqlite3` writes, and keeps the file open in WAL mode as an application does. */
export const sqliteDriver: SourceDriver = {
  isServer: false,
  hasPrimaryKeys: true,
  hasTables: true,
  followsRenames: false,
  async open(table, folder) {
    const file = join(folder, 'shop.db');
    execFileSync('sqlite3', [file, 'pragma synchronous = off; pragma journal_mode = wal']);
    const program = spawn('sqlite3', ['-bail', file], { stdio: ['pipe', 'pipe', 'inherit'] });
    const closed = once(program, 'close');
    async function run(sql: string): Promise<void> {
      program.stdin.write(`${sql};\nselect 'done';\n`);
      await Promise.race([once(program.stdout, 'data'), closed]);
      if (program.exitCode !== null) throw new Error(`sqlite3 refused: ${sql}`);
    }
    await run('pragma synchronous = off');
    const writer: Writer = {
      clock: async () => Date.now(),
      apply: (change) => run(statementFor(change, table, DIALECT)),
    };
    return {
      ...writer,
      url: () => 'sqlite:shop.db',
      async begin() {
        await run('begin');
        return { ...writer, prepare: async () => undefined, end: run };
      },
      async close() {
        program.stdin.end();
        await closed;
      },
    };
  },
  close: async () => undefined,
};
