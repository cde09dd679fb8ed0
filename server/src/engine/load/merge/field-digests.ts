/**
 * A cleaned row's hash is void after a change of fields, and records can tie in key, version and flag. A short digest
 * of each other field tells such records apart.
 */
import { quoteText } from '../../../sql/quote';
import type { LoadedColumn } from '../../state/tables';
import { columnOf, LOADED_AT, type Column } from '../columns';
import { INTEGER_DIGITS, isText, typeParts } from '../types';
import { byValue } from './pairing';

export function digestOf(alias: string, column: Column): string {
  const value = byValue(columnOf(alias, column), column.type);
  return `left(encode(sha256(convert_to(row(${value})::text, 'UTF8')), 'base64'), 8)`;
}

/** SQL for a row's digests by column name. A stored row has none for a column whose `since` it is older than. */
export function digestsOf(alias: string, columns: (Column & Pick<LoadedColumn, 'since'>)[]): string {
  const names = columns.map(({ name }) => quoteText(name));
  const digests = columns.map((column) =>
    column.since === undefined
      ? digestOf(alias, column)
      : `case when ${alias}.${LOADED_AT} >= ${quoteText(column.since)} then ${digestOf(alias, column)} end`,
  );
  return `jsonb_strip_nulls(jsonb_object(array[${names.join(', ')}]::text[], array[${digests.join(', ')}]::text[]))`;
}

/** Whether a value that is cast from one type to the other is sure to have the same digest. */
export function keepsDigest(from: string, to: string): boolean {
  const isExact = (type: string): boolean =>
    INTEGER_DIGITS.has(type) || (typeParts(type).base === 'numeric' && !typeParts(type).array);
  const isUnpadded = (type: string): boolean => isText(type) && !/^(character($|\(|\[)|bpchar)/.test(type);
  const isSpeltOneWay = isUnpadded(from) || INTEGER_DIGITS.has(from) || from === 'uuid' || from === 'date';
  return from === to || (isExact(from) && isExact(to)) || (isSpeltOneWay && isUnpadded(to));
}
