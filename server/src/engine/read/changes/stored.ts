import { cast } from '../../target/casts';
import { columnOf, type Column, type EndColumn } from '../../target/columns';
import type { TargetTable } from '../../target/inspect-table';
import { keyColumns, keysMatch } from '../../target/keys';
import { plannedKey, type LoadPlan } from '../plan';

/** The target table as a read finds it. */
export interface Stored {
  table: TargetTable;
  end: EndColumn;
}

/** The plan's key, with the types that it has in the table. */
export function storedKey(plan: LoadPlan, { table }: Stored): Column[] {
  return keyColumns(plan.key, table.columns);
}

/** The condition that the stored row `t` has the key of the row `s`, which has the types that it was read with. */
export function hasKeyAsRead(plan: LoadPlan, stored: Stored): string {
  const key = storedKey(plan, stored);
  const read = plannedKey(plan);
  const nullable = new Set(read.filter(({ field }) => field.nullable).map(({ name }) => name));
  return keysMatch(key, nullable, (column, place) =>
    cast(columnOf('s', column), read[place]?.field.targetType ?? column.type, column.type, plan.timezone),
  );
}

/** Transaction ids can be compared across half of their 32 bits. This leaves room for those that start meanwhile. */
const FARTHEST_HORIZON = 2n ** 30n;

export function isWithinReach(then: string | undefined, now: string | undefined): boolean {
  if (then === undefined || now === undefined) return false;
  const distance = BigInt(now) - BigInt(then);
  return distance >= 0n && distance < FARTHEST_HORIZON;
}
