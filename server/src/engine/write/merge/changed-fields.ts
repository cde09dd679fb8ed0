/** What has become of a table's fields since its last load. */
import { conversionZoneChanged, sameColumns, sameIncarnation } from '../../read/changes/staleness';
import { convertsZoneless, infersTypes } from '../../read/plan';
import type { Column } from '../../target/columns';
import { isNumber, isText, TIMESTAMPTZ, typeParts } from '../../target/types';
import type { Merge } from './merge';

/** A column that both the stored rows and the staged ones have. */
export interface Shared extends Column {
  since?: string;
  /** Its field's type at the last load, and now. */
  was: string;
  now: string;
  /**
   * Why the same row's value may differ: the field has an unrelated type; an inferred type gave way to text, or text
   * to it; its zoneless times are taken to be in another zone; or it is another field of the same name.
   */
  change?: 'retyped' | 'inferred' | 'rezoned' | 'replaced';
}

export function sharedColumns({ plan, columns, incoming, altered, last }: Merge): Shared[] {
  const before = new Map(last?.columns.map((column) => [altered.renamed.get(column.name) ?? column.name, column]));
  const idsHold = last !== null && sameIncarnation(last, plan.shape);
  const rezoned = last && conversionZoneChanged(last, plan.shape) ? plan.columns.filter(convertsZoneless) : [];
  return columns.flatMap((column, index): Shared | [] => {
    if (altered.added.includes(column.name)) return [];
    const now = incoming[index]?.type ?? column.type;
    if (!last) return { ...column, was: now, now };
    const old = before.get(column.name);
    if (!old) return [];
    const shared = { ...column, since: old.since, was: old.type, now };
    if (typeParts(now).base === TIMESTAMPTZ && rezoned.some(({ name }) => name === column.name)) {
      const { base, array } = typeParts(column.type);
      return { ...shared, change: base === TIMESTAMPTZ && !array ? 'rezoned' : 'replaced' };
    }
    const alike = old.type === now || [isNumber, isText].some((family) => family(old.type) && family(now));
    // New rows caused this change, so to pair rows without the column would take those for stored ones.
    if (!alike && infersTypes(plan)) return isText(column.type) ? { ...shared, change: 'inferred' } : shared;
    if (idsHold && old.id !== plan.columns[index]?.field.id) return { ...shared, change: 'replaced' };
    return alike ? shared : { ...shared, change: 'retyped' };
  });
}

export function hashesChanged({ plan, last, incoming, columns }: Merge): boolean {
  if (!last) return true;
  const now = {
    ...plan.shape,
    columns: incoming.map((each, index) => ({ ...each, id: plan.columns[index]?.field.id })),
  };
  const retyped = last.columns.some(({ name, stored }) =>
    columns.some((each) => each.name === name && each.type !== stored),
  );
  return retyped || !sameColumns(last, now) || conversionZoneChanged(last, now) || last.options !== now.options;
}
