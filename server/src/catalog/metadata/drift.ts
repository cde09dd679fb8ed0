/** The differences between two extractions of a source. */
import { groupBy } from '../../common/group-by';
import type { FieldMetadata, ObjectMetadata, ObjectName } from '../../db/common/metadata';
import type { Drift, SourceMetadata } from './metadata';

export const KIND_NAMES = { table: 'table', view: 'view', materializedView: 'materialized view', file: 'file' };

export function compareMetadata(before: SourceMetadata, after: SourceMetadata): Drift[] {
  const { pairs, removed } = match(before.objects, after.objects, nameKey, structureKey);
  return [
    ...pairs.flatMap(([old, now]): Drift[] =>
      old ? compareObject(old, now) : [{ kind: 'object-added', object: nameOf(now) }],
    ),
    ...removed.map((old): Drift => ({ kind: 'object-removed', object: nameOf(old) })),
  ];
}

const indexes = new WeakMap<Drift[], Map<string, Drift[]>>();

/** The changes to one object and its fields. */
export function driftOf(metadata: SourceMetadata | undefined, object: ObjectName): Drift[] {
  if (!metadata?.drift) return [];
  const index = indexes.get(metadata.drift) ?? groupBy(metadata.drift, (drift) => nameKey(drift.object));
  indexes.set(metadata.drift, index);
  return index.get(nameKey(object)) ?? [];
}

export function describeDrift(drift: Drift): string {
  const object = showName(drift.object);
  switch (drift.kind) {
    case 'object-added':
      return `${object} was added.`;
    case 'object-removed':
      return `${object} was removed.`;
    case 'object-renamed':
      return `${showName(drift.from)} was renamed to ${object}, or replaced by it: their fields are the same.`;
    case 'object-retyped':
      return `${object} changed from a ${KIND_NAMES[drift.from]} to a ${KIND_NAMES[drift.to]}.`;
    case 'field-added':
      return `${object}: field ${drift.field} (${drift.type}) was added.`;
    case 'field-removed':
      return `${object}: field ${drift.field} (${drift.type}) was removed.`;
    case 'field-renamed':
      return `${object}: field ${drift.from} was renamed to ${drift.field}.`;
    case 'field-retyped':
      return `${object}: field ${drift.field} changed from ${drift.from} to ${drift.to}.`;
  }
}

function compareObject(before: ObjectMetadata, after: ObjectMetadata): Drift[] {
  const object = nameOf(after);
  const drifts: Drift[] = [];
  if (nameKey(before) !== nameKey(after)) drifts.push({ kind: 'object-renamed', object, from: nameOf(before) });
  if (before.kind !== after.kind) drifts.push({ kind: 'object-retyped', object, from: before.kind, to: after.kind });
  const { pairs, removed } = match(
    before.fields,
    after.fields,
    (field) => field.name,
    (field) => field.id?.toString(),
  );
  return [
    ...drifts,
    ...pairs.flatMap(([old, now]) => compareField(object, old, now)),
    ...removed.map(({ name, type }): Drift => ({ kind: 'field-removed', object, field: name, type })),
  ];
}

function compareField(object: ObjectName, before: FieldMetadata | undefined, after: FieldMetadata): Drift[] {
  const field = after.name;
  if (!before) return [{ kind: 'field-added', object, field, type: after.type }];
  const drifts: Drift[] = [];
  if (before.name !== field) drifts.push({ kind: 'field-renamed', object, field, from: before.name });
  // A domain can keep its name while its base type changes.
  const changed = (['type', 'targetType'] as const).find((key) => before[key] !== after[key]);
  if (changed) drifts.push({ kind: 'field-retyped', object, field, from: before[changed], to: after[changed] });
  return drifts;
}

/** Pairs items by name. Of those left over, an old and a new one that alone share an identity were renamed. */
function match<T>(
  before: T[],
  after: T[],
  name: (item: T) => string,
  identity: (item: T) => string | undefined,
): { pairs: [T | undefined, T][]; removed: T[] } {
  const oldByName = new Map(before.map((item) => [name(item), item]));
  const newNames = new Set(after.map(name));
  const gone = before.filter((item) => !newNames.has(name(item)));
  const fresh = after.filter((item) => !oldByName.has(name(item)));
  const [goneById, freshById] = [uniqueBy(gone, identity), uniqueBy(fresh, identity)];
  const renamedFrom = new Map([...freshById].map(([id, item]) => [item, goneById.get(id)]));
  const renamed = new Set(renamedFrom.values());
  return {
    pairs: after.map((item) => [oldByName.get(name(item)) ?? renamedFrom.get(item), item]),
    removed: gone.filter((item) => !renamed.has(item)),
  };
}

function uniqueBy<T>(items: T[], identity: (item: T) => string | undefined): Map<string, T> {
  const unique = new Map<string, T>();
  const seen = new Set<string>();
  for (const item of items) {
    const id = identity(item);
    if (id === undefined) continue;
    if (seen.has(id)) unique.delete(id);
    else unique.set(id, item);
    seen.add(id);
  }
  return unique;
}

/** The file holds no id for an object, as that would differ between environments; its fields stand in for one. */
function structureKey({ kind, fields }: ObjectMetadata): string {
  return JSON.stringify([kind, fields.map(({ name, type, id }) => [name, type, id])]);
}

export function nameKey({ schema, name }: ObjectName): string {
  return JSON.stringify([schema, name]);
}

function nameOf({ schema, name }: ObjectName): ObjectName {
  return schema === undefined ? { name } : { schema, name };
}

/** Unquoted, for people to read. */
export function showName({ schema, name }: ObjectName): string {
  return schema === undefined ? name : `${schema}.${name}`;
}
