/** The statements that apply a batch of records. Each takes its records as a query. */
import { columnList, columnOf } from '../load/columns';
import { keyList, keysMatch } from '../load/keys';
import { DELETED, keyOf, nameOf, tombstoneColumns, versionOf, type Definition, type RecordColumn } from './definition';
import { inByteOrder, isAfter, newestFirst, valueTerms, versionTerms } from './records';
import { privateNames } from './state';

const TOMBSTONE_PREFIX = '_tidemark_deleted_';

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
  return `insert into ${privateNames(id).tombstones} as t (${columnList(columns)})
    select distinct on (${keyList(key, 's')}) ${columnList(columns, 's')} from (${deletes}) s
    order by ${keyList(key, 's')}, ${newestFirst(versionTerms(definition, 's'))}
    on conflict (${keyList(key)}) do update set ${assignments(versionOf(definition), 'excluded')}
    where ${isAfter(versionTerms(definition, 'excluded'), versionTerms(definition, 't'))}`;
}

/** For each key, the record that would give it its values. */
export function bestRecords(definition: Definition, records: string): string {
  const key = keyList(keyOf(definition), 's');
  const terms = valueTerms(definition, 's');
  // Selected just as it is sorted by, a text passes through the sort once and not twice.
  const outputs = definition.columns.map((column) =>
    terms.includes(inByteOrder(column, 's'))
      ? `${inByteOrder(column, 's')} as ${columnOf(undefined, column)}`
      : columnOf('s', column),
  );
  return `select distinct on (${key}) ${outputs.join(', ')} from (${records}) s
      order by ${key}, ${newestFirst(terms)}`;
}

/**
 * Runs after `rememberDeletes`: a row is deleted when its key's tombstone is at least as new. Before PostgreSQL 17,
 * MERGE tells only how many rows it changed in all, so two sequences count the inserts and the deletes.
 */
export function mergeRecords(id: number, definition: Definition, records: string, nullKeys: boolean): string {
  const { tombstones, inserts, deletes } = privateNames(id);
  const { columns } = definition;
  const carried = versionTerms(definition, 't').map((term, at) => `${term} as ${TOMBSTONE_PREFIX}${at}`);
  const tombstone = carried.map((_, at) => `s.${TOMBSTONE_PREFIX}${at}`);
  const dead = (alias: string): string =>
    `(${tombstone[0]} is not null and ${isAfter(tombstone, versionTerms(definition, alias), true)})`;
  const counted = (counter: string, condition: string): string =>
    `case when ${condition} then nextval('${counter}') > 0 else false end`;
  const newer = isAfter(valueTerms(definition, 's'), valueTerms(definition, 't'));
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
          `matched and ${counted(deletes, `${dead('t')} and not t.${DELETED}`)} then update set ${DELETED} = true`,
          `not matched and ${counted(deletes, dead('s'))} then ${insert(true)}`,
          `not matched and nextval('${inserts}') > 0 then ${insert(false)}`,
        ];
  return `merge into ${nameOf(definition.objects.table)} t using (
      select s.*, ${carried.join(', ')} from (${bestRecords(definition, records)}) s
      left join ${tombstones} t on ${sameKey(definition, nullKeys)}) s
    on ${sameKey(definition, nullKeys)}
    ${actions.map((action) => `when ${action}`).join('\n    ')}`;
}

function assignments(columns: RecordColumn[], from: string): string {
  return [...new Set(columns)].map((column) => `${columnOf(undefined, column)} = ${columnOf(from, column)}`).join(', ');
}
