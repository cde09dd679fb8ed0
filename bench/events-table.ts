import assert from 'node:assert/strict';
import type { Database, Row } from '../test/support/postgres';
import type { Bench } from './scenario';

/** Nine mixed columns. The key is left out, as a bulk load adds it last. */
export const EVENTS_COLUMNS = `id bigint not null, account integer, kind text, email text, note text,
  amount numeric(12, 2), settled boolean, due date, updated_at timestamptz`;

const SHORT_NOTE = 'case when n % 10 > 0 then md5(n::text) end';

export async function createEventsDatabase({ server, rows }: Bench, note = SHORT_NOTE): Promise<Database> {
  const source = await server.createDatabase();
  await source.query(`
    create table events (${EVENTS_COLUMNS});
    insert into events
    select n, n * 7919 % 50000, (array['order', 'refund', 'transfer', 'fee'])[n % 4 + 1],
      'account' || n * 7919 % 50000 || '@example.com', ${note},
      n * 104729 % 10000000 / 100.0, n % 3 = 0, date '2024-01-01' + (n % 365)::integer,
      timestamptz '2024-01-01 00:00+00' + n * 15485863 % 31536000 * interval '1.000001 second'
    from generate_series(1::bigint, ${rows}) as n;
    alter table events add primary key (id);
    create index on events (updated_at)`);
  // Otherwise the first contender to read the table would pay for setting its hint bits.
  await source.query('vacuum (freeze, analyze) events');
  return source;
}

/** The row count, a checksum of every value, and the number of unique indexes. */
export function fingerprint(database: Database, table: string): Promise<Row[]> {
  return database.query(`
    select count(*),
      sum(hashtextextended((id, account, kind, email, note, amount, settled, due, updated_at)::text, 0)),
      (select count(*) from pg_index where indrelid = '${table.replace(/_current$/, '')}'::regclass and indisunique)
    from ${table}`);
}

export async function assertArrived(target: Database, table: string, expected: Row[]): Promise<void> {
  assert.deepEqual(await fingerprint(target, table), expected, `${table} differs from the source`);
}
