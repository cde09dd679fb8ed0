import { keepsVersions } from '../../../catalog/model/strategies';
import { mayHaveDiverged } from '../../../db/common/same-database';
import { remaskedColumns } from '../../masks/stored-masks';
import { endColumnAfter, type LastLoad, type LoadedColumn, type LoadShape } from '../../state/tables';
import { ROW_HASH, type Column } from '../../target/columns';

/** A field's id means something only while both loads saw the very same source object. */
export function sameIncarnation(before: LoadShape, now: Omit<LoadShape, 'columns'>): boolean {
  return before.database === now.database && before.object === now.object && before.incarnation === now.incarnation;
}

/** Whether the stamps of both loads come from one history, so that they can be compared. */
export function isSameSource(before: LoadShape, now: Omit<LoadShape, 'columns'>): boolean {
  return sameIncarnation(before, now) && !mayHaveDiverged(before.server, now.server);
}

export function sameColumns(before: LoadShape, now: LoadShape): boolean {
  const withIds = sameIncarnation(before, now);
  const describe = (column: LoadedColumn): string => JSON.stringify([column.name, column.type, withIds && column.id]);
  return sameSet(before.columns.map(describe), now.columns.map(describe));
}

export function sameWatermarkField(before: LoadShape, now: LoadShape): boolean {
  return before.watermark?.field === now.watermark?.field && before.watermark?.kind === now.watermark?.kind;
}

export function conversionZoneChanged(
  { conversionZone: before }: LoadShape,
  { conversionZone: now }: Omit<LoadShape, 'columns'>,
): boolean {
  return before !== undefined && now !== undefined && before !== now;
}

export function sameSet(a: readonly unknown[], b: readonly unknown[]): boolean {
  const members = new Set(a);
  return a.length === b.length && b.every((member) => members.has(member));
}

/** Why rows older than the saved watermark may be missing or wrong in the target; empty when it can be trusted. */
export function reasonsToReread(
  before: LastLoad,
  now: LoadShape,
  table: { oid: string; hasRows: boolean; columns: Column[] } | undefined,
): string[] {
  const sameTable = table?.oid === before.tableOid;
  const types = new Map(table?.columns.map(({ name, type }) => [name, type]));
  const written = [
    ...before.columns.map(({ name }) => name),
    ...(keepsVersions(before.mergeStrategy) ? [ROW_HASH] : []),
    ...[endColumnAfter(before) ?? []].flat(),
  ];
  const retyped = before.columns.some(({ name, stored }) => stored && types.has(name) && types.get(name) !== stored);
  const causes: [boolean, string][] = [
    [!sameTable, 'the target table was dropped'],
    [sameTable && before.hadRows && !table.hasRows, 'the target table was emptied'],
    [sameTable && written.some((name) => !types.has(name)), 'a target column was dropped'],
    [sameTable && retyped, "a target column's type was changed"],
    [before.database !== now.database, 'the source database changed'],
    [
      before.database === now.database && mayHaveDiverged(before.server, now.server),
      'the source is another server, or was restored or has crashed',
    ],
    [before.object !== now.object, 'the source object changed'],
    [
      before.database === now.database &&
        before.object === now.object &&
        before.incarnation !== undefined &&
        before.incarnation !== now.incarnation,
      // Only PostgreSQL has ids, and it alone tells an object that was made anew from one that was altered.
      now.columns.some(({ id }) => id !== undefined)
        ? 'the source object was dropped and made anew'
        : 'the source object may have been replaced',
    ],
    [
      sameIncarnation(before, now) && before.definition !== undefined && before.definition !== now.definition,
      'the definition of the source object changed',
    ],
    [!sameSet(before.descendants, now.descendants), 'the inheriting tables that are read with it changed'],
    [before.filter !== now.filter, before.query === now.query ? 'the filter changed' : 'the query changed'],
    [before.filter === now.filter && before.parameters !== now.parameters, 'a parameter value changed'],
    [before.options !== now.options, "the connector's options changed"],
    [before.mergeStrategy !== now.mergeStrategy, 'the merge strategy changed'],
    [!sameSet(before.key, now.key), 'the key changed'],
    [!sameWatermarkField(before, now), 'the watermark field changed'],
    [
      conversionZoneChanged(before, now) ||
        (sameWatermarkField(before, now) && before.watermark?.timezone !== now.watermark?.timezone),
      "the source's time zone changed",
    ],
    [
      remaskedColumns(
        now.columns.map(({ name }) => name),
        before.masks,
        now.masks,
      ).length > 0,
      'a mask or its secret changed',
    ],
    [!sameColumns(before, now), 'the set of fields or their types changed'],
  ];
  return [...new Set([...before.postponed, ...causes.filter(([holds]) => holds).map(([, reason]) => reason)])];
}
