/** The statements that apply a batch of records. Each takes its records as a query. */
import { columnList, columnOf } from '../../target/columns';
import { keyList, keysMatch } from '../../target/keys';
import { DELETED, keyOf, nameOf, tombstoneColumns, versionOf, type Definition, type RecordColumn } from './definition';
import { areEqual, ARRIVAL, givesValues, isAfter, newestFirst, orderTerms, recordText, versionTerms } from './records';
import { privateNames } from './state';

const TOMBSTONE_PREFIX = '_tidemark_deleted_';
const RIVAL = '_tidemark_rival';

export function hasNullKey(definition: Definition, alias?: string): string {
  const tests = keyOf(definition).map((column) => `${keyList([column], alias)} is null`);
  return `(${tests.join(' or ')})`;
}

/** Keys with a NULL are merged apart from the others, which can then be looked up in the key's index. */
export function sameKey(definition: Definition, nullKeys: boolean): string {
  const key = keyOf(definition);
  // An array compares by its elements' own equality, wherever an extension keeps that operator.
  const asArrays = new Set(key.filter(({ builtIn }) => nullKeys || !builtIn).map(({ name }) => name));
  return keysMatch(key, asArrays) + (nullKeys ? ` and ${hasNullKey(definition, 't')}` : '');
}

/** Keeps the version of each key's newest delete. */
export function rememberDeletes(id: number, definition: Definition, deletes: string): string {
  const columns = tombstoneColumns(definition);
  const key = keyOf(definition);
  return `insert into ${privateNames(id).tombstones} as t (${columnList(columns)}, ${ARRIVAL})
    select distinct on (${keyList(key, 's')}) ${columnList(columns, 's')}, s.${ARRIVAL} from (${deletes}) s
    order by ${keyList(key, 's')}, ${newestFirst(orderTerms(definition, 's'))}
    on conflict (${keyList(key)}) do update set ${assignments(versionOf(definition), 'excluded')}, ${ARRIVAL} = excluded.${ARRIVAL}
    where ${isAfter(orderTerms(definition, 'excluded'), orderTerms(definition, 't'))}`;
}

/** Drops the tombstones that lost a tie, so that one with a merged row's version always means that the row is deleted. */
export function forgetOverruledDeletes(id: number, definition: Definition, records: string, nullKeys: boolean): string {
  return `delete from ${privateNames(id).tombstones} t using (${records}) s
    where ${sameKey(definition, nullKeys)} and ${givesValues(definition, 's')} and s.${ARRIVAL} > t.${ARRIVAL}
      and ${areEqual(versionTerms(definition, 's'), versionTerms(definition, 't'))}`;
}

/** For each key, the record that would give it its values, and the `ctid` of the next best if that has its version. */
function bestRecords(definition: Definition, records: string): string {
  const key = keyList(keyOf(definition), 's');
  const order = `order by ${key}, ${newestFirst([givesValues(definition, 's'), ...orderTerms(definition, 's')])}`;
  const version = versionTerms(definition, 's');
  const next = (term: string): string => `lead(${term}) over best`;
  // Compared here, as a partition for each key would cost more than the rest of the window.
  const isSameKey = keyOf(definition).map((column) => {
    const term = keyList([column], 's');
    return `array[${next(term)}] = array[${term}]`;
  });
  return `select distinct on (${key}) ${columnList(definition.columns, 's')}, s.${ARRIVAL},
        case when ${areEqual(version.map(next), version)} and ${isSameKey.join(' and ')} then ${next('s.ctid')} end as ${RIVAL}
      from (${records}) s window best as (${order} rows current row) ${order}`;
}

/**
 * Runs after `rememberDeletes`: a row is deleted when its key's tombstone is at least as new. Before PostgreSQL 17,
 * MERGE tells only how many rows it changed in all, so sequences count the inserts, the deletes and the ties.
 * The records go in the order of their keys, or `byPlace` in that of the rows which they change.
 */
export function mergeRecords(
  id: number,
  definition: Definition,
  records: string,
  nullKeys: boolean,
  byPlace: boolean,
): string {
  const { queue, tombstones, inserts, deletes, ties } = privateNames(id);
  const { columns } = definition;
  const soft = definition.deleteType === 'soft';
  const carried = orderTerms(definition, 't').map((term, at) => `${term} as ${TOMBSTONE_PREFIX}${at}`);
  const tombstone = carried.map((_, at) => `s.${TOMBSTONE_PREFIX}${at}`);
  const deletedAt = tombstone.slice(0, -1);
  const dead = (alias: 's' | 't'): string => {
    const onTie = alias === 't' || `${tombstone.at(-1)} >= s.${ARRIVAL}`;
    return `(${deletedAt[0]} is not null and ${isAfter(deletedAt, versionTerms(definition, alias), onTie)})`;
  };
  const counted = (counter: string, condition: string): string =>
    `case when ${condition} then nextval('${counter}') > 0 else false end`;
  const differs = (alias: string): string => `${recordText(columns, 's')} <> ${recordText(columns, alias)}`;
  const version = versionTerms(definition, 's');
  const terms = (alias: string): string[] => [givesValues(definition, alias), ...versionTerms(definition, alias)];
  // A waiting record came after a merged one, but its mere repetition changes nothing.
  const newer = isAfter(terms('s'), terms('t'), differs('t') + (soft ? ` or t.${DELETED} and not ${dead('s')}` : ''));
  const tied = `${areEqual(deletedAt, version)} and ${givesValues(definition, 's')}
      or s.${RIVAL} is not null and (select ${differs('q')} from ${queue} q where q.ctid = s.${RIVAL})`;
  const tiedWithRow = `case when ${areEqual(version, versionTerms(definition, 't'))} then ${differs('t')} end`;
  // These only count: neither is ever true, so the row goes on to the actions.
  const tallies = [
    `matched and (${counted(ties, `${tied} or ${tiedWithRow}`)}) is null then do nothing`,
    `not matched and (${counted(ties, tied)}) is null then do nothing`,
  ];
  const update = `update set ${assignments(columns, 's')}`;
  const insert = (deleted?: boolean): string =>
    deleted === undefined
      ? `insert (${columnList(columns)}) values (${columnList(columns, 's')})`
      : `insert (${columnList(columns)}, ${DELETED}) values (${columnList(columns, 's')}, ${deleted})`;
  const actions =
    definition.deleteType === 'hard'
      ? [
          `matched and ${counted(deletes, `${dead('s')} and ${dead('t')}`)} then delete`,
          `matched and ${newer} then ${update}`,
          `not matched and ${counted(inserts, `not ${dead('s')}`)} then ${insert()}`,
        ]
      : [
          `matched and ${counted(deletes, `${dead('s')} and not t.${DELETED} and ${newer}`)} then ${update}, ${DELETED} = true`,
          `matched and ${newer} then ${update}, ${DELETED} = ${dead('s')}`,
          `matched and ${counted(deletes, `not t.${DELETED} and ${dead('t')} and ${dead('s')}`)} then update set ${DELETED} = true`,
          `not matched and ${counted(deletes, dead('s'))} then ${insert(true)}`,
          `not matched and nextval('${inserts}') > 0 then ${insert(false)}`,
        ];
  const table = nameOf(definition.objects.table);
  const order = byPlace ? ` order by (select t.ctid from ${table} t where ${sameKey(definition, nullKeys)})` : '';
  return `merge into ${table} t using (
      select s.*, ${carried.join(', ')} from (${bestRecords(definition, records)}) s
      left join ${tombstones} t on ${sameKey(definition, nullKeys)}${order}) s
    on ${sameKey(definition, nullKeys)}
    ${[...tallies, ...actions].map((action) => `when ${action}`).join('\n    ')}`;
}

export function assignments(columns: RecordColumn[], from: string): string {
  return [...new Set(columns)].map((column) => `${columnOf(undefined, column)} = ${columnOf(from, column)}`).join(', ');
}
