import { spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Database } from '../test/support/postgres';
import { EVENTS_COLUMNS } from './events-table';
import { secondsOf, startPsql, succeeded } from './processes';
import type { Bench, Measurement } from './scenario';

const CREATE = `create table events (${EVENTS_COLUMNS})`;
const COPY_IN = 'copy events from stdin (format binary)';
const ADD_KEY = 'alter table events add primary key (id)';

/** The yardstick: `psql` piping binary COPY into `psql`, which then adds the primary key. */
export function runPipe(bench: Bench, source: Database, target: Database): Promise<Measurement> {
  return pipe(bench, source, 'events', target, [CREATE, COPY_IN, ADD_KEY]);
}

/** The same statements from Node, in one transaction. */
export async function runNodePipe(source: Database, target: Database): Promise<Measurement> {
  const args = [join(__dirname, 'node-pipe.mjs'), CREATE, 'copy events to stdout (format binary)', COPY_IN, ADD_KEY];
  const env = { SOURCE_URL: source.url, TARGET_URL: target.url };
  return { seconds: await secondsOf(() => succeeded(spawn(process.execPath, args, { env }))) };
}

/** The least that brings a copy up to date: it is told which rows have `changed`, and compares and remembers nothing. */
export function runChangesPipe(
  bench: Bench,
  source: Database,
  target: Database,
  changed: string,
): Promise<Measurement> {
  const values = ['account', 'kind', 'email', 'note', 'amount', 'settled', 'due', 'updated_at'];
  return pipe(bench, source, `(select * from events where ${changed})`, target, [
    `create temporary table changes (${EVENTS_COLUMNS})`,
    'copy changes from stdin (format binary)',
    'set enable_hashjoin = off; set enable_mergejoin = off; set jit = off',
    `update events e set ${values.map((name) => `${name} = c.${name}`).join(', ')} from changes c where e.id = c.id`,
  ]);
}

async function pipe(
  bench: Bench,
  source: Database,
  rows: string,
  target: Database,
  write: string[],
): Promise<Measurement> {
  const seconds = await secondsOf(() => {
    const writer = startPsql(bench, target, write, ['pipe', 'ignore', 'pipe']);
    // The reader gets the writer's own input, so no byte passes through this process.
    const reader = startPsql(
      bench,
      source,
      [`copy ${rows} to stdout (format binary)`],
      ['ignore', writer.stdin, 'pipe'],
    );
    writer.stdin?.destroy();
    return Promise.all([reader, writer].map(succeeded));
  });
  return { seconds };
}

/** With its defaults. It builds every index that the source has, and runs `VACUUM ANALYZE`. */
export async function runPgcopydb({ server, folder }: Bench, source: Database, target: Database): Promise<Measurement> {
  const env = {
    PATH: `${server.bin}:${process.env.PATH}`,
    HOME: folder,
    PGCOPYDB_SOURCE_PGURI: source.url,
    PGCOPYDB_TARGET_PGURI: target.url,
  };
  const args = ['clone', '--restart', '--no-owner', '--dir', join(folder, 'pgcopydb')];
  return { seconds: await secondsOf(() => succeeded(spawn('pgcopydb', args, { env }))) };
}
