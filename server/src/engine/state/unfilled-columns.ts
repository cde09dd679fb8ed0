/** A column that a load has committed ahead of its rows. It is known by its comment, which the load that fills it removes. */
import type { TargetTable } from '../target/inspect-table';
import { heldColumns } from './held-columns';
import type { LastLoad } from './tables';

export const UNFILLED_COMMENT = 'Empty until the next load by Tidemark succeeds.';

/** The table as its last load left it, with such columns listed apart. */
export function asLastLoaded<Table extends TargetTable | undefined>(table: Table, last: LastLoad | null): Table {
  if (!table || !last) return table;
  // A loaded column has that comment where its source is another target.
  const held = new Set(heldColumns(last).map(({ column }) => column));
  const unfilled = table.columns.filter(({ name, comment }) => comment === UNFILLED_COMMENT && !held.has(name));
  if (unfilled.length === 0) return table;
  return { ...table, columns: table.columns.filter((column) => !unfilled.includes(column)), unfilled };
}
