import { isFileSet, LINE_FIELD } from '../../../catalog/file-sets';
import { columnOf, type Column } from '../columns';
import type { LoadPlan } from '../plan';

/** A digest of some values. A row's text tells NULL from empty text, and the session's settings fix all the rest. */
export function hashOf(values: string[]): string {
  return `encode(sha256(convert_to(row(${values.join(', ')})::text, 'UTF8')), 'hex') collate "C"`;
}

/** A row's `_rowhash`. The columns go by name, so that their order in the source does not matter. */
export function rowHash(plan: LoadPlan, columns: Column[], alias: string): string {
  const sorted = hashedColumns(plan, columns).toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return hashOf(sorted.map((column) => columnOf(alias, column)));
}

/** Not a row's line, or one line put into a file would make new rows of all that follow it. */
export function hashedColumns<C extends Column>(plan: LoadPlan, columns: C[]): C[] {
  return isFileSet(plan.object) ? columns.filter(({ name }) => name !== LINE_FIELD) : columns;
}
