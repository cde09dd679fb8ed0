/** What all that is known of a key amounts to, as SQL. The view shows it, and a merge completes partial records by it. */
import { columnList, columnOf } from '../../target/columns';
import { keyList } from '../../target/keys';
import { keyOf, tombstoneColumns, typeOf, type Definition, type RecordColumn } from './definition';
import { isMarker, markableColumns } from './markers';
import { ARRIVAL, isDelete, orderTerms } from './records';

/** What an entry of a history is. Of a key's entries, one of the lowest kind gives it its values. */
export const KIND = '_tidemark_kind';
export const KINDS = { values: 1, delete: 2, tombstone: 3 } as const;

/** The order of the partial records that are kept, and NULL for other entries. */
export const PLACE = '_tidemark_place';
/** The `ctid` of a waiting record, and NULL for other entries. */
export const QUEUED_AT = '_tidemark_queued_at';
/** An entry's number in its key's history, from the oldest. */
export const POSITION = '_tidemark_position';
export const IS_DELETED = '_tidemark_deleted';

/** One array, since a query can have only so many columns. */
const ORIGINS = '_tidemark_origins';
const IS_MERGED = '_tidemark_merged';
const IS_STAND_IN = '_tidemark_stand_in';

/** Each is what follows `from`, with the alias `t`. */
export type History = Record<'merged' | 'partials' | 'tombstones' | 'waiting', string>;

/** The position of the entry that has the value of the markable column number `at`. */
export function originOf(at: number): string {
  return `${ORIGINS}[${at + 1}]`;
}

/** The column with that value. */
export function completed(at: number): string {
  return `_tidemark_value_${at}`;
}

/** One row for each key: the entry that gives it its values, with no marker left. */
export function currentRows(definition: Definition, history: History): string {
  const key = keyList(keyOf(definition), 's');
  const markable = markableColumns(definition);
  const values = definition.columns.map((column) =>
    markable.includes(column)
      ? `s.${completed(markable.indexOf(column))} as ${columnOf(undefined, column)}`
      : columnOf('s', column),
  );
  return `select distinct on (${key}) ${values.join(', ')}, s.${KIND}, s.${IS_DELETED}
  from (${tracedEntries(definition, history)}) s order by ${key}, ${bestFirst('s')}`;
}

export function bestFirst(alias: string): string {
  return `${alias}.${KIND}, ${alias}.${POSITION} desc`;
}

/**
 * Every entry, with the latest value of each markable column up to it. A delete ends a row, so no value is taken from
 * before one. The three layers share one sort.
 */
export function tracedEntries(definition: Definition, history: History): string {
  const order = [...orderTerms(definition, 's'), `s.${PLACE}`].map((term) => `${term} nulls first`).join(', ');
  const window = (end: string): string =>
    `window oldest as (partition by ${keyList(keyOf(definition), 's')} order by ${order} rows between unbounded preceding and ${end})`;
  const markable = markableColumns(definition);
  const hasValues = `s.${KIND} = ${KINDS.values}`;
  const origins = markable.map(
    (column) =>
      `max(s.${POSITION}) filter (where not ${hasValues} or not s.${IS_STAND_IN}
      and ${isMarker(definition, column, 's')} is not true) over oldest`,
  );
  const value = (column: RecordColumn, at: number): string =>
    `, (case when ${isMarker(definition, column, 's')} and not s.${IS_MERGED}
      then nth_value(case when ${hasValues} then ${columnOf('s', column)} end, s.${originOf(at)}) over oldest
      else ${columnOf('s', column)} end)::${typeOf(column)} as ${completed(at)}`;
  // A merged row that partial records follow only stands in for them.
  return `select s.*${markable.map(value).join('')} from (
    select s.*, array[${origins.join(', ')}]::integer[] as ${ORIGINS} from (
      select s.*, (row_number() over oldest)::integer as ${POSITION},
        s.${IS_MERGED} and lead(s.${PLACE}) over oldest is not null as ${IS_STAND_IN},
        last_value(s.${KIND}) over oldest <> ${KINDS.values} as ${IS_DELETED}
      from (${entries(definition, history)}) s ${window('unbounded following')}
    ) s ${window('current row')}) s ${window('current row')}`;
}

function entries(definition: Definition, history: History): string {
  const { columns } = definition;
  const remembered = tombstoneColumns(definition);
  const padded = columns.map((column) =>
    remembered.includes(column) ? columnOf('t', column) : `null::${typeOf(column)}`,
  );
  const values = columnList(columns, 't');
  const kind = `case when ${isDelete(definition, 't')} then ${KINDS.delete} else ${KINDS.values} end`;
  return `
    select ${values}, ${kind} as ${KIND}, true as ${IS_MERGED}, null::bigint as ${ARRIVAL}, null::bigint as ${PLACE},
      null::tid as ${QUEUED_AT} from ${history.merged}
    union all select ${values}, t.${KIND}, false, null::bigint, t.${PLACE}, null::tid from ${history.partials}
    union all select ${padded.join(', ')}, ${KINDS.tombstone}, false, t.${ARRIVAL}, null::bigint, null::tid from ${history.tombstones}
    union all select ${values}, ${kind}, false, t.${ARRIVAL}, null::bigint, t.ctid from ${history.waiting}`;
}
