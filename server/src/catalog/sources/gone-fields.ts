/**
 * An inherited entry under `fields` may name a field that an object never had. If the object did have it, the entry has
 * stopped working, and what it kept out may be back under another name.
 */
import { groupBy } from '../../common/group-by';
import type { FieldMetadata, ObjectMetadata, ObjectName } from '../../db/common/metadata';
import { listed, ticked } from '../diagnostics/wording';
import { compareMetadata, driftOf, nameKey } from '../metadata/drift';
import { goneKeysSince } from '../metadata/gone-keys';
import { goneObjectsSince } from '../metadata/gone-objects';
import type { Drift, GoneField, SourceHistory, SourceMetadata } from '../metadata/metadata';
import { respellings } from '../metadata/names';
import { hides } from '../model/masks';
import type { CatalogObject } from '../model/model';
import type { Origin } from '../model/origins';
import { FIELD_KEYS } from '../schema/schema';
import { readNested, readValue } from '../schema/values';
import { entryOf, type TreeNode } from '../yaml/tree';
import { fieldsMatching, isFieldGlob } from './resolve-fields';

/** A source as it is now, with what its saved metadata shows to have changed and gone. */
export function withHistory(saved: SourceMetadata | undefined, live: SourceMetadata): SourceMetadata {
  if (!saved) return live;
  const now = { ...live, drift: compareMetadata(saved, live) };
  const before = new Map(saved.objects.map((object) => [nameKey(object), object]));
  const gone = live.objects.flatMap((object) => {
    const renamed = driftOf(now, object).find((drift) => drift.kind === 'object-renamed');
    const old = before.get(nameKey(renamed?.from ?? object));
    return old ? goneBetween(old, object, goneOf(saved, old), driftOf(now, object)) : [];
  });
  return { ...now, gone, goneObjects: goneObjectsSince(saved, now.drift), goneKeys: goneKeysSince(saved, now) };
}

function goneBetween(old: ObjectMetadata, now: ObjectMetadata, earlier: GoneField[], drift: Drift[]): GoneField[] {
  if (earlier.length + drift.length === 0) return [];
  const object = { schema: now.schema, name: now.name };
  const [had, has] = [new Set(old.fields.map(({ name }) => name)), new Set(now.fields.map(({ name }) => name))];
  const respelt = respellings([...had], [...has]);
  const spelt = (name: string): string => respelt.get(name) ?? name;
  const continued = new Set(respelt.values());
  const fresh = now.fields.filter(({ name }) => !had.has(name) && !continued.has(name));
  const successors = fresh.map(({ name }) => name);
  const carried = earlier
    .filter(({ name }) => !successors.includes(name))
    .map((field) => ({
      object,
      name: field.name,
      renamedTo: field.renamedTo !== undefined && has.has(spelt(field.renamedTo)) ? spelt(field.renamedTo) : undefined,
      successors: [...field.successors.map(spelt).filter((name) => has.has(name)), ...successors],
    }));
  const lost = old.fields.flatMap(({ name, id }) => {
    // Its name may be there still, taken by another field.
    const renamedTo = id === undefined ? undefined : fresh.find((field) => field.id === id)?.name;
    return has.has(spelt(name)) && renamedTo === undefined ? [] : { object, name, renamedTo, successors };
  });
  return [...carried, ...lost];
}

const indexes = new WeakMap<GoneField[], Map<string, GoneField[]>>();

export function goneOf(metadata: SourceHistory | undefined, object: ObjectName): GoneField[] {
  if (!metadata?.gone) return [];
  const index = indexes.get(metadata.gone) ?? groupBy(metadata.gone, (field) => nameKey(field.object));
  indexes.set(metadata.gone, index);
  return index.get(nameKey(object)) ?? [];
}

/** The entry under `fields` that still counts on the field, unless it is a plain unknown name in the object's own entry. */
export function entryRelyingOn(object: CatalogObject, gone: GoneField): Origin | undefined {
  const { fields } = object.metadata;
  const former: FieldMetadata[] = [{ name: gone.name, type: '', targetType: '', nullable: true }];
  const entries = object.origins.fields.filter(({ key }) => key.text !== '*' && fieldsMatching(key.text, former)[0]);
  const named = entries.findLast(({ key }) => !isFieldGlob(key.text, former));
  const exposed = undecided(object, gone).length > 0;
  if (!named) {
    const glob = entries.at(-1);
    return exposed && (excludes(glob?.value) || setsMask(glob?.value)) ? glob : undefined;
  }
  if (unsets(named.value)) return undefined;
  if (named.layer.kind === 'exact' && fieldsMatching(named.key.text, fields).length === 0) return undefined;
  return exposed || gone.successors.length === 0 ? named : undefined;
}

/** The fields that may be the gone one, and that would be loaded though the catalog does not name them. */
export function undecided({ fields, metadata, origins }: CatalogObject, { successors }: GoneField): string[] {
  const named = origins.fields
    .filter(({ key, value }) => value.kind !== 'null' && !isFieldGlob(key.text, metadata.fields))
    .flatMap(({ key }) => fieldsMatching(key.text, metadata.fields));
  return fields
    .filter(
      (field) =>
        field.enabled &&
        !hides(field.mask) &&
        successors.includes(field.metadata.name) &&
        !named.includes(field.metadata),
    )
    .map((field) => field.metadata.name);
}

/** How to fix the catalog, as a sentence. */
export function goneRemedy(object: CatalogObject, gone: GoneField): string {
  const names = undecided(object, gone).map(ticked);
  return names.length > 0
    ? `So that nothing is loaded by accident, set ${listed(names)} to \`false\` or \`true\` under \`fields\`${object.origins.fields.some(({ value }) => setsMask(value)) ? ', or give it a `mask`' : ''}.`
    : `Remove it from \`fields\`, or write ${ticked(`${gone.name}: null`)} under the object's own \`fields\`.`;
}

export function excludes(value: TreeNode | undefined): boolean {
  return readValue(FIELD_KEYS.enabled, value?.kind === 'map' ? entryOf(value, 'enabled')?.value : value) === false;
}

export function setsMask(value: TreeNode | undefined): boolean {
  const mask = readNested(FIELD_KEYS.mask, entryOf(value, 'mask')?.value);
  return mask !== undefined && mask !== 'none';
}

export function unsets(value: TreeNode): boolean {
  return value.kind === 'null' && !value.blank;
}

export function whatBecameOf(name: string, renamedTo: string | undefined, objects: string): string {
  const fate = renamedTo === undefined ? 'removed from' : `renamed to ${ticked(renamedTo)} in`;
  return `Field ${ticked(name)} was ${fate} ${objects}.`;
}
