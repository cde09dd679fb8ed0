/** What a change record means and which of two is newer, as SQL. The task and the view both go by it. */
import { quoteText } from '../../sql/quote';
import { columnOf } from '../load/columns';
import { comparable, isSortable, typeParts } from '../load/types';
import { liveColumns, versionOf, type Definition, type RecordColumn } from './definition';

/** The queue's own columns: the writing transaction, and by column number the text of values that it has no place for. */
export const XID = '_tidemark_xid';
export const EXTRA = '_tidemark_extra';

export const RANKS = { insert: 1, update: 2, delete: 3 } as const;
export const CHANGE_KINDS = ['insert', 'update', 'delete'] as const;

/** Types whose equal values can still be spelt differently, as 1.0 and 1.00 are. */
const LOOSELY_EQUAL = new Set(['numeric', 'real', 'double precision', 'jsonb', 'interval', 'bpchar', 'numrange']);

export function hasFlag(definition: Definition, alias: string, flags: string[]): string {
  const value = `${columnOf(alias, { name: definition.changeField })}::text collate "C"`;
  const tests = flags.map((flag) => (flag === '' ? `btrim(${value}) = ''` : `${value} = ${quoteText(flag)}`));
  return `(${tests.join(' or ') || 'false'})`;
}

export function isDelete(definition: Definition, alias: string): string {
  return hasFlag(definition, alias, definition.mergedFlags.delete);
}

/** Never NULL. A record that is not valid is a reject. */
export function isValid(definition: Definition, alias: string): string {
  const known = hasFlag(definition, alias, Object.values(definition.flags).flat());
  return `(${known} and ${columnOf(alias, { name: definition.timestampField })} is not null) is true`;
}

export function rankOf(definition: Definition, alias: string): string {
  const isUpdate = hasFlag(definition, alias, definition.mergedFlags.update);
  return `(case when ${isDelete(definition, alias)} then ${RANKS.delete} when ${isUpdate} then ${RANKS.update} else ${RANKS.insert} end)`;
}

export function versionTerms(definition: Definition, alias: string): string[] {
  return versionOf(definition).map((column) => comparable(columnOf(alias, column), column.type));
}

/** The order of one key's records, most significant first. NULL is the lowest value. */
export function orderTerms(definition: Definition, alias: string, rank = rankOf(definition, alias)): string[] {
  const { columns, key, timestampField, sequenceField } = definition;
  const settled = new Set([...key, timestampField, sequenceField]);
  const bytes = (column: RecordColumn): string => `(${columnOf(alias, column)}::text collate "C")`;
  const value = (column: RecordColumn): string => {
    if (!column.builtIn || !isSortable(column.type)) return bytes(column);
    return column.collation === null ? columnOf(alias, column) : inByteOrder(column, alias);
  };
  return [
    ...versionTerms(definition, alias),
    rank,
    ...columns.filter(({ name }) => !settled.has(name)).map(value),
    ...columns.filter(isLooselyEqual).map(bytes),
  ];
}

export function inByteOrder(column: RecordColumn, alias: string): string {
  return `(${columnOf(alias, column)} collate "C")`;
}

function isLooselyEqual({ type }: RecordColumn): boolean {
  const { base, modifiers } = typeParts(type);
  return LOOSELY_EQUAL.has(base) && !(base === 'numeric' && modifiers.length > 0);
}

export function newestFirst(terms: string[]): string {
  return terms.map((term) => `${term} desc nulls last`).join(', ');
}

/** Whether the terms `a` come after the terms `b`, as `newestFirst` sorts them; `onTie` where they are equal. */
export function isAfter(a: string[], b: string[], onTie = false): string {
  const steps = a.map(
    (x, at) => `when ${x} is distinct from ${b[at]} then coalesce(${x} > ${b[at]}, ${x} is not null)`,
  );
  return `(case ${steps.join(' ')} else ${onTie} end)`;
}

/** Terms by which the record that gives a key its values is the greatest: a delete only where there is no other. */
export function valueTerms(definition: Definition, alias: string): string[] {
  return [`(${isDelete(definition, alias)} is not true)`, ...orderTerms(definition, alias)];
}

/** The columns as one text, by which records of any types can be told apart. */
export function recordText(columns: RecordColumn[], alias: string): string {
  return `(row(${columns.map((column) => columnOf(alias, column)).join(', ')})::text collate "C")`;
}

/** The record as it is stored with a reject. */
export function rejectText(definition: Definition, alias: string): string {
  const fields = liveColumns(definition).map((column) => `${quoteText(column.name)}, ${columnOf(alias, column)}::text`);
  return `json_object(array[${fields.join(', ')}])::text`;
}
