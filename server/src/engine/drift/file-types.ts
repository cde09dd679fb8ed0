import type { LoadPlan, PlannedColumn } from '../load/plan';
import type { TargetTable } from '../load/target-table';

/**
 * A file's types are inferred afresh from its values. Where the column holds text already, the field is read as text
 * still: as a boolean, a date or a number, the stored `TRUE`, `31.12.2024` or `1,50` would come back spelt another way.
 */
export function keepStoredText(plan: LoadPlan, table: TargetTable | undefined): LoadPlan {
  if (plan.object.metadata.kind !== 'file' || !table) return plan;
  const texts = new Set(table.columns.filter(({ type }) => type === 'text').map(({ name }) => name));
  const asStored = (column: PlannedColumn): PlannedColumn =>
    texts.has(column.name) && column.override === undefined && column !== plan.watermark?.column
      ? { ...column, field: { ...column.field, type: 'text', targetType: 'text' } }
      : column;
  return { ...plan, columns: plan.columns.map(asStored) };
}
