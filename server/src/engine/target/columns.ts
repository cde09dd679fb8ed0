import { quoteName } from '../../sql/quote';

export const LOADED_AT = '_loaded_at';
export const ROW_HASH = '_rowhash';
export const DELETED_AT = '_deleted_at';
export const VALID_FROM = '_valid_from';
export const VALID_TO = '_valid_to';
export const OWN_COLUMNS = [LOADED_AT, ROW_HASH, DELETED_AT, VALID_FROM, VALID_TO];

/** A table's column that is set in the rows which are no longer the source's: a deleted row, or an earlier version. */
export type EndColumn = typeof DELETED_AT | typeof VALID_TO | undefined;

/** The condition that a stored row is one of the present ones. */
export function isPresent(end: EndColumn, alias?: string): string {
  return end === undefined ? 'true' : `${columnOf(alias, { name: end })} is null`;
}

/** A column and its type, spelt as `format_type` spells it. */
export interface Column {
  name: string;
  type: string;
}

export function columnOf(alias: string | undefined, column: { name: string }): string {
  return alias === undefined ? quoteName(column.name) : `${alias}.${quoteName(column.name)}`;
}

export function columnList(columns: { name: string }[], alias?: string): string {
  return columns.map((column) => columnOf(alias, column)).join(', ');
}

export function columnDefinitions(columns: Column[]): string {
  return columns.map((column) => `${quoteName(column.name)} ${column.type}`).join(', ');
}

/** A digest of some values. A row's text tells NULL from empty text, and the session's settings fix all the rest. */
export function hashOf(values: string[], suffixes: string[] = []): string {
  const text = [`row(${values.join(', ')})::text`, ...suffixes].join(' || ');
  return `encode(sha256(convert_to(${text}, 'UTF8')), 'hex') collate "C"`;
}
