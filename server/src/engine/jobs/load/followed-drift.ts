import { targetName } from '../../../catalog/metadata/names';
import type { LoadPlan } from '../../read/plan';
import type { LastLoad, LoadedColumn } from '../../state/tables';

/** How the source's fields differ from those of the last load. What the catalog has enabled, retyped or masked is no drift. */
export function driftSince(last: LastLoad | null, plan: LoadPlan, columns: LoadedColumn[]): string[] {
  if (!last || last.object !== plan.shape.object) return [];
  const before = new Set([...last.columns.map(({ name }) => name), ...last.excluded.map(targetName)]);
  const now = new Set([...columns.map(({ name }) => name), ...plan.shape.excluded.map(targetName)]);
  const types = new Map(last.columns.map(({ name, type }) => [name, type]));
  const retyped = columns.filter(({ name, type }, at) => {
    const isChosen =
      plan.columns[at]?.override !== undefined || (plan.shape.masks?.[name] ?? last.masks?.[name]) !== undefined;
    return !isChosen && (types.get(name) ?? type) !== type;
  });
  return [
    ...[...now].filter((name) => !before.has(name)).map((name) => `The field ${name} is new.`),
    ...[...before].filter((name) => !now.has(name)).map((name) => `The field ${name} is gone.`),
    ...retyped.map(({ name, type }) => `The field ${name} was ${types.get(name)}, and is now ${type}.`),
  ];
}
