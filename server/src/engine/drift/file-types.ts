import type { LoadPlan, PlannedColumn } from '../load/plan';
import type { TargetTable } from '../load/target-table';

/**
 * A file's types are inferred afresh from its values, but a column keeps its kind of type. Text stays text: as a
 * boolean, a date or a number, the stored `TRUE`, `31.12.2024` or `1,50` would come back spelt another way. And a note
 * among numbers is rejected, since a column that turned to text would break every query on it.
 */
export function keepStoredTypes(plan: LoadPlan, table: TargetTable | undefined): LoadPlan {
  const live = plan.survey.live.get(plan.object.metadata);
  if (!live?.fieldWithin || !table) return plan;
  const types = new Map(table.columns.map(({ name, type }) => [name, type]));
  const asStored = (column: PlannedColumn): PlannedColumn => {
    const stored = types.get(column.name);
    if (stored === undefined || column.override !== undefined) return column;
    const { field } = column;
    if (stored !== 'text') return { ...column, field: live.fieldWithin?.(field, stored) ?? field };
    if (column === plan.watermark?.column) return column;
    return { ...column, field: { ...field, type: 'text', targetType: 'text' } };
  };
  const columns = plan.columns.map(asStored);
  const marked = columns.find(({ name }) => name === plan.watermark?.column.name);
  return { ...plan, columns, watermark: plan.watermark && marked && { ...plan.watermark, column: marked } };
}
