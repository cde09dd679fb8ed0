/** Finds the keys that have left the source, and those that the target lacks, without reading the rows. */
import type { FieldMetadata } from '../../../db/common/metadata';
import type { Value } from '../../../db/common/session';
import type { KeySet, Reading, ReadRequest } from '../../../db/common/source';
import { quoteName } from '../../../sql/quote';
import { columnDefinitions, columnList, columnOf, isPresent, type Column } from '../../target/columns';
import { keysMatch } from '../../target/keys';
import { INTEGER_DIGITS, isFloat, isNumber, isText, isTime, typeParts } from '../../target/types';
import { plannedKey } from '../plan';
import { readerFor, readRequest, type Read } from '../read-into';
import type { RejectedRows } from '../rejected-rows';
import { STAGE } from '../stage';
import { Comparison } from './comparison';
import { compareBitmaps } from './key-bitmaps';
import { hasKeyAsRead, type Stored } from './stored';

const SOURCE_KEYS = 'pg_temp.tidemark_source_keys';
const UNMATCHED = 'pg_temp.tidemark_unmatched_keys';
const GONE_KEYS = 'pg_temp.tidemark_gone_keys';

export interface KeySearch extends Read {
  incoming: Column[];
  rejects: RejectedRows;
  stored: Stored;
}

export interface KeyDifferences {
  /** The table of the present keys that the source no longer has. */
  gone: string;
  /** The source's keys that are neither present nor staged; `all` if only reading every row will bring them. */
  missing: KeySet | 'all' | undefined;
}

/** They go into one statement. With more, it is quicker to read all the rows. */
export const MOST_KEYS = 50_000;

/** Call it in the snapshot of `first`, once the changed rows are staged. */
export async function compareKeys(search: KeySearch, first: Reading): Promise<KeyDifferences> {
  const { script, plan, progress } = search;
  const asRead = plannedKey(plan).map(({ name, field }) => ({ name, type: field.targetType }));
  await script.run(`create temporary table ${SOURCE_KEYS} (${columnDefinitions(asRead)}) on commit drop`);
  progress?.('comparing', 0);
  const tables = { gone: GONE_KEYS, unmatched: UNMATCHED };
  if (!first.hash || !(await compareBitmaps(search, keysRequest(search), tables))) await compareLists(search);
  await script.ask(`analyze ${GONE_KEYS}, ${UNMATCHED}`);
  const missing = await missingKeys(search, asRead, first);
  await script.run(`drop table ${SOURCE_KEYS}, ${UNMATCHED}`);
  return { gone: GONE_KEYS, missing };
}

function keysRequest(search: KeySearch, comparison?: Comparison): ReadRequest {
  return {
    ...readRequest({ ...search, rejects: undefined, comparison, tracksWrites: false }),
    fields: plannedKey(search.plan).map(({ field }) => field),
    watermark: undefined,
  };
}

async function compareLists(search: KeySearch): Promise<void> {
  const { script, plan, stored } = search;
  const key = plannedKey(plan);
  const comparison = await Comparison.of(script, plan, stored, key, { differing: SOURCE_KEYS, absent: GONE_KEYS });
  await listKeys(search, comparison);
  await script.ask(`analyze ${SOURCE_KEYS}`);

  const match = hasKeyAsRead(plan, stored);
  const present = `(select ${columnList(key)}, true as _tidemark_stored from ${plan.table} where ${isPresent(stored.end)})`;
  const storedValues = key.map((column, place) => `${columnOf('t', column)} as _tidemark_key_${place}`);
  // After a comparison, only the source's keys that it did not match are listed.
  await script.run(
    `create temporary table ${UNMATCHED} on commit drop as
select s.*, ${storedValues.join(', ')} from (select *, true as _tidemark_listed from ${SOURCE_KEYS}) s
${comparison?.absentKeys ? 'left' : 'full'} join ${present} t on ${match}
where s._tidemark_listed is null or t._tidemark_stored is null`,
  );
  if (comparison?.absentKeys) {
    await script.run(`delete from ${GONE_KEYS} t where exists (select from ${SOURCE_KEYS} s where ${match})`);
  } else {
    const values = key.map((column, place) => `_tidemark_key_${place} as ${columnOf(undefined, column)}`);
    await script.run(
      `create temporary table ${GONE_KEYS} on commit drop as select ${values.join(', ')} from ${UNMATCHED} where _tidemark_listed is null`,
    );
  }
}

/** A key that can't be delivered is in no target either, so it is only left out. */
async function listKeys(search: KeySearch, comparison: Comparison | undefined): Promise<void> {
  const { script, plan } = search;
  const key = plannedKey(plan);
  await readerFor(search).read(keysRequest(search, comparison), (reading) => {
    const { format, data, statement, ordered } = reading;
    script.statements.push(`-- the source's keys:\n${statement}`);
    if (comparison && ordered && format === 'binary') return comparison.stageDifferences(reading);
    return script.session.copyIn({ table: SOURCE_KEYS, columns: key.map(({ name }) => quoteName(name)), format }, data);
  });
}

async function missingKeys(
  { script, plan, rejects }: KeySearch,
  key: Column[],
  { hash }: Reading,
): Promise<KeyDifferences['missing']> {
  // The listed keys have served, and their table now takes those of the rows that this read has rejected.
  await script.ask(`truncate ${SOURCE_KEYS}`);
  const columns = key.map(({ name }) => quoteName(name));
  if (rejects.count > 0)
    await script.session.copyIn({ table: SOURCE_KEYS, columns, format: 'text' }, rejects.keys.read());
  const isIn = (table: string): string => `exists (select from ${table} t where ${keysMatch(key, new Set(plan.key))})`;
  const texts = key.map((column) => `${columnOf('s', column)}::text`);
  const { rows } = await script.session.query<{ key: string }>(
    `select distinct to_json(array[${texts.join(', ')}])::text as key from ${UNMATCHED} s
     where _tidemark_listed and not ${isIn(STAGE)} and not ${isIn(SOURCE_KEYS)} limit ${MOST_KEYS + 1}`,
  );
  if (rows.length === 0) return undefined;
  const values = rows.map((row) => JSON.parse(row.key) as Value[]);
  const fields = plannedKey(plan).map(({ field }) => field);
  // A source with no checksums finds only integers again by their text.
  const isFound = (field: FieldMetadata): boolean =>
    !plan.maskers.has(field.name) && (hash ? hasConstants(field) : INTEGER_DIGITS.has(field.targetType));
  const isWhole = (parts: Value[]): parts is string[] => !parts.includes(null);
  return rows.length <= MOST_KEYS && fields.every(isFound) && values.every(isWhole) ? { fields, values } : 'all';
}

/** Every source finds a value of these types again by its text. */
export function hasConstants({ targetType: type }: FieldMetadata): boolean {
  if (typeParts(type).array) return false;
  return isText(type) || isTime(type) || type === 'uuid' || (isNumber(type) && !isFloat(type));
}
