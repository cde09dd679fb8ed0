import { respellings, targetName } from '../../../catalog/metadata/names';
import type { LoadPlan } from '../../read/plan';
import { fieldsByColumn } from '../../state/held-columns';
import type { LastLoad, LoadedColumn } from '../../state/tables';

/** How the source's fields differ from those of the last load. What the catalog has enabled, retyped or masked is no drift. */
export function driftSince(last: LastLoad | null, plan: LoadPlan, columns: LoadedColumn[]): string[] {
  if (!last || last.object !== plan.shape.object) return [];
  const fieldOf = fieldsByColumn(last);
  const loaded = new Map(last.columns.map((column) => [targetName(fieldOf(column.name)), column]));
  const before = new Set([...loaded.keys(), ...last.excluded.map(targetName)]);
  const now = new Set([...plan.columns.map(({ field }) => field.name), ...plan.shape.excluded].map(targetName));
  const respelt = respellings([...before], [...now]);
  const former = new Map([...respelt].map(([old, name]) => [name, old]));
  const retyped = plan.columns.flatMap(({ name, field, override }, at) => {
    const old = loaded.get(former.get(field.name) ?? targetName(field.name));
    const type = columns[at]?.type;
    if (!old || old.type === type) return [];
    const isChosen = (override ?? plan.shape.masks?.[name] ?? last.masks?.[old.name]) !== undefined;
    return isChosen ? [] : `The field ${field.name} was ${old.type}, and is now ${type}.`;
  });
  return [
    ...[...now].filter((name) => !before.has(name) && !former.has(name)).map((name) => `The field ${name} is new.`),
    ...[...before].filter((name) => !now.has(name) && !respelt.has(name)).map((name) => `The field ${name} is gone.`),
    ...[...respelt].map(([old, name]) => `The field ${old} is now spelt ${name}.`),
    ...retyped,
  ];
}
