/**
 * A schema's transaction holds a lock on every table and index that it touches, and a server has room for only so many.
 * It has more than its settings promise, by an amount that it does not tell, so the only way to know is to try.
 */
import { isOutOfLocks } from '../../../db/common/connection-failures';
import { Failure } from '../../../protocol/failure';
import type { Script } from '../../target/script';
import type { TableDesign } from './structure/design';

/** The first half of the keys that are tried. Any number would do, as they are shared and let go at once. */
const TRIAL = 0x746d6c6b;

const IS_PROMISED = `select where $1::integer + (select count(*) from pg_locks) <=
  current_setting('max_locks_per_transaction')::integer
    * (current_setting('max_connections')::integer + current_setting('max_prepared_transactions')::integer)`;

/** A table with one of these gets a TOAST table, and an index on that. */
const UNBOUNDED = /^(text|bytea|jsonb?|numeric|character varying)$/;

/** The fewest that these tables can take. */
export async function leastLocks({ session }: Script, schema: string, designs: TableDesign[]): Promise<number> {
  const { rows } = await session.query(
    'select relname from pg_class c join pg_namespace n on n.oid = c.relnamespace where nspname = $1',
    [schema],
  );
  const existing = new Set(rows.map(({ relname }) => relname));
  return designs.reduce((sum, design) => sum + (existing.has(design.name) ? 1 : locksToCreate(design)), 0);
}

/** For the table and the constraint that marks it, then its TOAST table, sequences and indexes. */
function locksToCreate({ columns, indexes }: TableDesign): number {
  const toast = columns.some(({ type }) => UNBOUNDED.test(type)) ? 2 : 0;
  const sequences = columns.filter((column) => column.default?.kind === 'id' && !column.default.shared).length;
  return 2 + toast + sequences + new Set(indexes.map((index) => index.columns.join())).size;
}

/** Fails now, and not after the rows are copied, unless the transaction can take that many more locks. */
export async function requireLockRoom({ session }: Script, locks: number): Promise<void> {
  if (locks === 0 || (await session.query(IS_PROMISED, [String(locks)])).count > 0) return;
  await session.query('savepoint lock_room');
  await session.query(
    `select count(pg_try_advisory_xact_lock_shared(${TRIAL}, n)) from generate_series(1, ${locks}) n`,
  );
  await session.query('rollback to lock_room');
  await session.query('release lock_room');
}

/** Any other error passes as it is. */
export function asTooManyTables(error: unknown, schema: string, tables: number): unknown {
  if (!isOutOfLocks(error)) return error;
  return new Failure(
    `The ${tables.toLocaleString('en-US')} tables of schema "${schema}" are populated in one transaction, which needs more locks ` +
      `than the server has room for, so the schema was left as it was. Split the tables over several schemas. ${error.message}`,
    { cause: error },
  );
}
