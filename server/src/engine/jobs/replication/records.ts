/** What a change record means and which of two is newer, as SQL. The task and the view both go by it. */
import { quoteText } from '../../../sql/quote';
import { columnOf } from '../../target/columns';
import { comparable } from '../../target/types';
import { versionOf, type Definition, type RecordColumn } from './definition';

/** The queue's own columns: the writing transaction, and by column number the text of values that it has no place for. */
export const XID = '_tidemark_xid';
export const EXTRA = '_tidemark_extra';

/** Set where one statement wrote so many records that the queue's index leaves them out, and a merge scans for them. */
export const BULK = '_tidemark_bulk';

/** A record's number in the order of writing to staging, in the queue and on a tombstone. */
export const ARRIVAL = '_tidemark_arrival';

export const CHANGE_KINDS = ['insert', 'update', 'delete'] as const;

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

export function versionTerms(definition: Definition, alias: string): string[] {
  return versionOf(definition).map((column) => comparable(columnOf(alias, column), column.type));
}

/** The order of one key's waiting records and its tombstone, most significant first. NULL is the lowest value. */
export function orderTerms(definition: Definition, alias: string): string[] {
  return [...versionTerms(definition, alias), `${alias}.${ARRIVAL}`];
}

/** The order in which staging stores its rows. */
export function storedOrder(alias: string): string[] {
  return [`${alias}.tableoid`, `${alias}.ctid`];
}

/** The best guess at the order in which staging's rows were written, once space there may have been used again. */
export function writtenOrder(alias: string): string[] {
  return [`-age(${alias}.xmin)::bigint`, ...storedOrder(alias)];
}

export function newestFirst(terms: string[]): string {
  return terms.map((term) => `${term} desc nulls last`).join(', ');
}

/** Whether the terms `a` come after the terms `b`, as `newestFirst` sorts them; `onTie` where they are equal. */
export function isAfter(a: string[], b: string[], onTie: boolean | string = false): string {
  const steps = a.map(
    (x, at) => `when ${x} is distinct from ${b[at]} then coalesce(${x} > ${b[at]}, ${x} is not null)`,
  );
  return `(case ${steps.join(' ')} else ${onTie} end)`;
}

export function areEqual(a: string[], b: string[]): string {
  return `(${a.map((x, at) => `${x} is not distinct from ${b[at]}`).join(' and ')})`;
}

/** Comes before the other terms where a key's values are chosen: a delete gives them only if no other record does. */
export function givesValues(definition: Definition, alias: string): string {
  return `(${isDelete(definition, alias)} is not true)`;
}

/** The columns as one text, by which records of any types can be told apart. */
export function recordText(columns: RecordColumn[], alias: string): string {
  return `(row(${columns.map((column) => columnOf(alias, column)).join(', ')})::text collate "C")`;
}
