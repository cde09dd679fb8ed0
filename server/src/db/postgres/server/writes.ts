/**
 * A row's `xmin` is the transaction that wrote it, but what is read of a row can also change with no transaction
 * writing it. Each such way is either part of the signature here, or rules the table out.
 */
import { createHash } from 'node:crypto';
import type { ObjectMetadata } from '../../common/metadata';
import type { Value } from '../../common/session';
import type { Writes } from '../../common/source';
import { quoteText } from '../../../sql/quote';
import { asFewOids, baseTablesQuery, involvedRelations } from '../common/base-tables';
import { onlyRow, type Connection } from '../common/connection';
import { isWrittenSince, tableOf } from '../common/read-statement';
import { BUILT_INS_ONLY } from '../common/settings';

/** The table's own types, and all that those are made of. */
export const TYPES = `reached_types (oid) as (
  select atttypid from pg_attribute where attrelid in (select oid from involved) and attnum > 0 and not attisdropped
  union
  select part from reached_types whole, lateral (select * from pg_type where oid = whole.oid offset 0) t, lateral (
    select t.typelem union all select t.typbasetype
    union all select atttypid from pg_attribute where attrelid = t.typrelid and attnum > 0 and not attisdropped
    union all select rngsubtype from pg_range r where t.oid::text in (rngtypid::text, to_jsonb(r) ->> 'rngmultitypid')
      and t.typtype in ('r', 'm')
    offset 0
  ) as parts (part) where part <> 0), ${asFewOids('types', 'reached_types')}`;

export const TABLE_SIGNATURE = [
  // A table that is attached or inherits brings rows with old ids.
  `array(select row(oid, relfilenode)::text from pg_class join involved using (oid) order by 1)`,
  `array(select row(inhrelid, i.xmin)::text from pg_inherits i join involved on oid = inhrelid order by 1)`,
  // Adding, dropping, renaming and some retyping of a column, or of a composite type's attribute, writes no row.
  `array(select row(attrelid, attnum, attname, atttypid, atttypmod, attmissingval::text)::text from pg_attribute
    where attnum > 0 and attrelid = any (array(
      select oid from involved union all select typrelid from pg_type join types using (oid))) order by 1)`,
  // These change how a stored value is spelt.
  `array(select row(e.oid, enumlabel)::text from pg_enum e join types t on t.oid = enumtypid order by 1)`,
  `array(select row(extname, extversion)::text from pg_extension order by 1)`,
  `current_setting('lc_monetary')`,
];

// Files that are put back while the server is down take its transaction ids back too.
const SIGNATURE = ['extract(epoch from pg_postmaster_start_time())', ...TABLE_SIGNATURE];

const OBSTACLES = {
  "a field's values are names of other objects, which can change": `select from pg_type join types using (oid)
    where typnamespace = 'pg_catalog'::regnamespace and (typname ~ '^reg' or typname = 'aclitem')`,
  'a field is computed when it is read': `select from pg_attribute join involved on oid = attrelid where attgenerated = 'v'`,
  "a field's type has a cast of its own to text": `select from pg_cast c join types t on t.oid = castsource
    join pg_proc p on p.oid = castfunc where casttarget = 'text'::regtype and pronamespace <> 'pg_catalog'::regnamespace`,
};

const CASES = Object.entries(OBSTACLES).map(([why, rows]) => `when exists (${rows}) then ${quoteText(why)}`);

/** The first that holds, or NULL. */
export const OBSTACLE = `case ${CASES.join(' ')} end`;

/** Call it in the read's snapshot, before its settings are made. The answer takes what the read selects from. */
export async function trackWrites(connection: Connection, object: ObjectMetadata): Promise<(from: string) => Writes> {
  await connection.runAll(`set local search_path = ${BUILT_INS_ONLY}; set local jit = off`);
  // Planning it takes longer than copying a small table does.
  const { horizon, signature, obstacle } = onlyRow<Record<string, Value>>(
    await connection.run(
      `${involvedRelations('to_regclass($1)::oid')}, ${TYPES}
      select (select horizon from (${baseTablesQuery(object, '$1')}) as tables), row(${SIGNATURE.join(', ')}) as signature,
        ${OBSTACLE} as obstacle`,
      [tableOf(object)],
      { prepare: true },
    ),
  );
  return (from) => {
    if (!horizon)
      return { obstacle: 'its rows are not all in ordinary tables, or the login may read only some columns' };
    if (obstacle) return { obstacle };
    return {
      horizon,
      signature: createHash('sha256')
        .update(signature ?? '')
        .digest('hex'),
      async count(since) {
        const counts = `pg_catalog.count(*), pg_catalog.count(*) filter (where ${isWrittenSince(since)})`;
        const [rows, written] = (await connection.run(`select ${counts}${from}`)).rows[0] ?? [];
        return { rows: Number(rows), written: Number(written) };
      },
    };
  };
}
