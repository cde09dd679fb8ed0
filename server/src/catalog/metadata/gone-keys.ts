import type { KeyReference, ObjectMetadata, ObjectName } from '../../db/common/metadata';
import { driftOf, nameKey } from './drift';
import type { GoneKey, SourceMetadata } from './metadata';

/** What an object inherits, as a reference of all its fields to each parent. */
export function inheritedKeys({ parents = [], fields }: ObjectMetadata): KeyReference[] {
  return parents.map((parent) => {
    const names = fields.map(({ name }) => name);
    return { fields: names, parent, parentFields: names };
  });
}

/** The keys that `saved` has or remembers and `now` lacks, under the names that its `drift` gives their parts. */
export function goneKeysSince(saved: SourceMetadata, now: SourceMetadata): GoneKey[] {
  const renamed = new Map(
    now.drift?.flatMap((drift) => (drift.kind === 'object-renamed' ? [[nameKey(drift.from), drift.object]] : [])),
  );
  const objectNow = (object: ObjectName): ObjectName => renamed.get(nameKey(object)) ?? object;
  const fieldsNow = (object: ObjectName, names: string[]): string[] => {
    const renames = driftOf(now, object).filter((drift) => drift.kind === 'field-renamed');
    return names.map((name) => renames.find(({ from }) => from === name)?.field ?? name);
  };
  const gone = new Map<string, GoneKey>();
  for (const old of [...(saved.goneKeys ?? []), ...keysOf(saved)]) {
    const [object, parent] = [objectNow(old.object), objectNow(old.parent)];
    const [fields, parentFields] = [fieldsNow(object, old.fields), fieldsNow(parent, old.parentFields)];
    const key = { ...old, object, fields, parent, parentFields };
    gone.set(pairsOf(key).join(), key);
  }
  const present = new Set(keysOf(now).flatMap(pairsOf));
  return [...gone.values()].filter((key) => pairsOf(key).some((pair) => !present.has(pair)));
}

function keysOf({ objects }: SourceMetadata): GoneKey[] {
  return objects.flatMap((it) => {
    const object = { schema: it.schema, name: it.name };
    return [...(it.foreignKeys ?? []), ...inheritedKeys(it)].map((key) => ({ ...key, object }));
  });
}

function pairsOf({ object, fields, parent, parentFields }: GoneKey): string[] {
  return fields.map((field, at) => JSON.stringify([nameKey(object), field, nameKey(parent), parentFields[at]]));
}
