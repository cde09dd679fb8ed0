import { columnOf, type Column } from '../columns';

/** A digest of some values. A row's text tells NULL from empty text, and the session's settings fix all the rest. */
export function hashOf(values: string[]): string {
  return `encode(sha256(convert_to(row(${values.join(', ')})::text, 'UTF8')), 'hex') collate "C"`;
}

/** A row's `_rowhash`. The columns go by name, so that their order in the source does not matter. */
export function rowHash(columns: Column[], alias: string): string {
  return hashOf(columns.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map((column) => columnOf(alias, column)));
}
