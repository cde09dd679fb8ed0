/** The differences between two extractions of a source. */
import { groupBy } from '../../common/group-by';
import type { FieldMetadata, KeyReference, ObjectMetadata, ObjectName } from '../../db/common/metadata';
import type { Drift, SourceMetadata } from './metadata';

export const KIND_NAMES = {
  table: 'table',
  view: 'view',
  materializedView: 'materialized view',
  file: 'file',
  query: 'query',
};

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

/**
 * One sentence for each difference that bears on a check or a load: the drift of objects and fields, and then keys,
 * nullability and inheritance. Estimates, comments, and the order and ids of fields are no such difference.
 */
export function describeChanges(before: SourceMetadata, after: SourceMetadata): string[] {
  const drift = compareMetadata(before, after);
  const { pairs } = match(before.objects, after.objects, nameKey, structureKey);
  const renamed = new Map(pairs.flatMap(([old, now]) => (old ? [[nameKey(old), now] as const] : [])));
  const drifted = { ...after, drift };
  const present: PresentNames = {
    object: (old) => renamed.get(nameKey(old)) ?? old,
    field: (old, name) =>
      driftOf(drifted, present.object(old)).flatMap((it) =>
        it.kind === 'field-renamed' && it.from === name ? it.field : [],
      )[0] ?? name,
  };
  return [
    ...(before.kind === after.kind ? [] : [`The source changed from ${before.kind} to ${after.kind}.`]),
    ...drift.map(describeDrift),
    ...pairs.flatMap(([old, now]) =>
      old ? compareRules(old, now, present).map((change) => `${showName(now)}: ${change}.`) : [],
    ),
  ];
}

/** What objects and fields are called now, so that a rename does not also show as a change of each key that has it. */
interface PresentNames {
  object(old: ObjectName): ObjectName;
  field(object: ObjectName, name: string): string;
}

const SAME_NAMES: PresentNames = { object: (object) => object, field: (_, name) => name };

function compareRules(before: ObjectMetadata, after: ObjectMetadata, present: PresentNames): string[] {
  const [had, has] = [rulesOf(before, present), rulesOf(after, SAME_NAMES)];
  const wasNullable = new Map(before.fields.map(({ name, nullable }) => [present.field(before, name), nullable]));
  const keys = [
    ...had.filter((rule) => !has.includes(rule)).map((rule) => `${rule} was removed`),
    ...has.filter((rule) => !had.includes(rule)).map((rule) => `${rule} was added`),
  ];
  // Without a primary key, the first unique key that fits is the object's key.
  const isReordered =
    keys.length === 0 &&
    !after.primaryKey?.length &&
    uniqueKeysOf(before, present).join() !== uniqueKeysOf(after, SAME_NAMES).join();
  return [
    ...(before.query && after.query && before.query.digest !== after.query.digest ? ['its query changed'] : []),
    ...keys,
    ...(isReordered ? ['the order of the unique keys changed'] : []),
    ...after.fields
      .filter(({ name, nullable }) => wasNullable.get(name) === !nullable)
      .map(({ name, nullable }) => `field ${name} can ${nullable ? 'now' : 'no longer'} be NULL`),
    ...(!before.ofExtension === !after.ofExtension
      ? []
      : [`it ${after.ofExtension ? 'now' : 'no longer'} belongs to an extension`]),
  ];
}

function rulesOf(object: ObjectMetadata, names: PresentNames): string[] {
  const { primaryKey = [], foreignKeys = [], parents = [] } = object;
  const reference = ({ fields, parent, parentFields, ignoresCase }: KeyReference): string =>
    `${ignoresCase ? 'caseless ' : ''}foreign key ${fieldList(object, fields, names)} to ` +
    `${showName(names.object(parent))} ${fieldList(parent, parentFields, names)}`;
  return [
    ...(primaryKey.length > 0 ? [`primary key ${fieldList(object, primaryKey, names)}`] : []),
    ...uniqueKeysOf(object, names),
    ...foreignKeys.map(reference),
    ...parents.map((parent) => `parent table ${showName(names.object(parent))}`),
  ];
}

function uniqueKeysOf(object: ObjectMetadata, names: PresentNames): string[] {
  return [...new Set(object.uniqueKeys?.map((key) => `unique key ${fieldList(object, key, names)}`))];
}

function fieldList(object: ObjectName, fields: string[], names: PresentNames): string {
  return `(${fields.map((name) => names.field(object, name)).join(', ')})`;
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
    (field) => field.id?.toString() ?? `named ${field.name.toLowerCase()}`,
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
