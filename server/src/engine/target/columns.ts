import { quoteName } from '../../sql/quote';

export const LOADED_AT = '_loaded_at';
export const ROW_HASH = '_rowhash';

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
export function hashOf(values: string[]): string {
  return `encode(sha256(convert_to(row(${values.join(', ')})::text, 'UTF8')), 'hex') collate "C"`;
}
