import assert from 'node:assert/strict';
import type { Database } from '../test/support/postgres';
import { EVENTS_COLUMNS } from './events-table';
import { runTidemark, secondsOf } from './processes';
import type { Bench, Measurement } from './scenario';
import { writeCatalog } from './set-up';

const CATALOG = `connections:
  lake: \${TARGET_URL}
target: lake
replications:
  app:
    timestampField: updated_at
    changeField: op
    tables:
      events: { candidateKey: [id] }
`;

export const FIELDS = ['id', 'account', 'kind', 'email', 'note', 'amount', 'settled', 'due', 'updated_at', 'op'];

/** Writes `count` change records, later than those of any earlier `year`. `id` and `op` are SQL over their number `n`. */
export function recordsSql(count: number, year: number, id: string, op: string, into = 'app.events'): string {
  return `insert into ${into}
    select ${id}, n * 7919 % 50000, (array['order', 'refund', 'transfer', 'fee'])[n % 4 + 1],
      'account' || n * 7919 % 50000 || '@example.com', case when n % 10 > 0 then md5((n + ${year})::text) end,
      n * 104729 % 10000000 / 100.0, n % 3 = 0, date '2024-01-01' + (n % 365)::integer,
      timestamptz '${year}-01-01 00:00+00' + n * interval '1 millisecond', ${op}
    from generate_series(1::bigint, ${count}) as n`;
}

export async function createStaging({ server, folder }: Bench): Promise<Database> {
  writeCatalog(folder, CATALOG);
  const target = await server.createDatabase();
  await target.query(`create schema app; create table app.events (${EVENTS_COLUMNS}, op text)`);
  return target;
}

export function runMerge(bench: Bench, target: Database): Promise<Measurement> {
  return runTidemark(bench, ['merge'], { TARGET_URL: target.url });
}

export async function runSql(target: Database, sql: string): Promise<Measurement> {
  const session = await target.session();
  const seconds = await secondsOf(() => session.query(sql));
  await target.closeSessions();
  return { seconds };
}

export function callTask(target: Database): Promise<Measurement> {
  return runSql(target, 'call app.events_task()');
}

export async function assertWaiting(target: Database, count: number): Promise<void> {
  assert.equal(await target.value('select count(*) from app.events_stream'), String(count));
}

/** Measures on a copy of `template`, so that every run starts from the same bytes. */
export async function onCopy(
  { server }: Bench,
  template: Database,
  measure: (target: Database) => Promise<Measurement>,
): Promise<Measurement> {
  const target = await server.createDatabase(undefined, `template "${template.name}" strategy file_copy`);
  const measurement = await measure(target);
  await server.dropDatabase(target);
  return measurement;
}
