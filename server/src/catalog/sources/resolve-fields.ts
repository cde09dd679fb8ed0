import { addToGroup, groupBy } from '../../common/group-by';
import { remembered } from '../../common/remembered';
import { isGlob, matchPart, parseFieldName } from '../../common/name-pattern';
import { FILE_FIELD, LINE_FIELD, type FieldMetadata } from '../../db/common/metadata';
import type { CatalogField } from '../model/model';
import type { Origin } from '../model/origins';
import { AS_IN_SOURCE, columnName, withDisabledAside, type ColumnRules } from '../model/target-names';
import { DEFAULTS, FIELD_KEYS } from '../schema/schema';
import { readNested, readValue } from '../schema/values';
import { entriesOf } from '../yaml/tree';
import { layOver, originOf } from './layering';
import { maskFor } from './mask-fit';

// The editor analyses the catalog at each keystroke, over the same metadata.
const byName = remembered((fields: readonly FieldMetadata[]) => groupBy(fields, ({ name }) => name));
const untouched = remembered((_fields: FieldMetadata[]) => new Map<string, CatalogField[]>());

/** The fields that a key under `fields` can mean. A field that is really called so beats a reading as a glob. */
export function fieldsMatching(written: string, fields: readonly FieldMetadata[]): FieldMetadata[] {
  const literal = written === '*' ? undefined : fields.find(({ name }) => name === written);
  return literal ? [literal] : matchPart(parseFieldName(written), fields, ({ name }) => name);
}

/** The fields that a watermark or a key's part can mean; these take no glob. */
export function fieldsNamed(written: string, fields: readonly FieldMetadata[]): FieldMetadata[] {
  const exact = written.startsWith('"') ? undefined : byName(fields).get(written);
  if (exact) return exact;
  const part = parseFieldName(written);
  return matchPart(isGlob(part) ? [written] : part, fields, ({ name }) => name);
}

export function isFieldGlob(written: string, fields: readonly FieldMetadata[]): boolean {
  return written === '*' || (isGlob(parseFieldName(written)) && !fields.some(({ name }) => name === written));
}

export function resolveFields(fields: FieldMetadata[], entries: Origin[], rules = AS_IN_SOURCE): CatalogField[] {
  if (entries.length > 0) return applyEntries(fields, entries, rules);
  const known = untouched(fields);
  const key = `${rules.naming} ${rules.added.join()}`;
  const resolved = known.get(key) ?? applyEntries(fields, entries, rules);
  known.set(key, resolved);
  return resolved;
}

function applyEntries(fields: FieldMetadata[], entries: Origin[], rules: ColumnRules): CatalogField[] {
  const inForce = entries.filter((entry, index) => !isUnsetGlob(entry, entries, index, fields));
  const byField = new Map<FieldMetadata, Origin[]>();
  for (const entry of inForce) {
    for (const field of fieldsMatching(entry.key.text, fields)) addToGroup(byField, field, entry);
  }
  const resolved = fields.map((metadata): CatalogField => {
    const own = byField.size > 0 ? byField.get(metadata) : undefined;
    if (!own) return { metadata, enabled: DEFAULTS.enabled, column: columnName(metadata.name, undefined, rules) };
    const field = resolveField(metadata, layerField(own, fields), rules);
    if (!isAddedToSet(metadata, fields)) return field;
    return { ...field, enabled: true, column: metadata.name, as: undefined, type: undefined, mask: undefined };
  });
  return withDisabledAside(resolved);
}

/** A set of files ends in these two fields. They decide which row is the later, so no setting alters them. */
function isAddedToSet(field: FieldMetadata, fields: FieldMetadata[]): boolean {
  const [file, line] = fields.slice(-2);
  if (file?.name !== FILE_FIELD || line?.name !== LINE_FIELD || file.nullable) return false;
  return field === file || field === line;
}

/** `null` on a glob takes back that glob alone, not what other entries say about the fields it matches. */
function isUnsetGlob({ key }: Origin, entries: Origin[], index: number, fields: FieldMetadata[]): boolean {
  if (!isFieldGlob(key.text, fields)) return false;
  return entries.slice(index).some((later) => later.key.text === key.text && later.value.kind === 'null');
}

/** A field's own name beats a glob, and a glob beats `"*"`, whichever layer each is in. */
function layerField(entries: Origin[], fields: FieldMetadata[]): Map<string, Origin> {
  const stars = entries.filter(({ key }) => key.text === '*');
  const globs = entries.filter(({ key }) => key.text !== '*' && isFieldGlob(key.text, fields));
  const mentions = entries.filter(({ key }) => !isFieldGlob(key.text, fields));
  const named = mentions.slice(mentions.findLastIndex(({ value }) => value.kind === 'null') + 1);
  const settings = new Map<string, Origin>();
  for (const star of stars) applyEntry(settings, star);
  // A mention puts a field on an allow-list, unless it is only inherited from a layer below that list.
  const list = settings.get('enabled')?.layer;
  const listStart = entries.findIndex(({ layer }) => layer === list);
  if (named.some((entry) => entries.indexOf(entry) >= listStart)) settings.delete('enabled');
  for (const entry of [...globs, ...named]) applyEntry(settings, entry);
  return settings;
}

function applyEntry(settings: Map<string, Origin>, entry: Origin): void {
  if (entry.value.kind !== 'map') settings.set('enabled', entry);
  for (const inner of entriesOf(entry.value)) layOver(settings, originOf(inner, entry.layer));
}

function resolveField(metadata: FieldMetadata, origins: Map<string, Origin>, rules: ColumnRules): CatalogField {
  const as = readValue(FIELD_KEYS.as, origins.get('as')?.value);
  const type = readValue(FIELD_KEYS.type, origins.get('type')?.value);
  const node = origins.get('mask')?.value;
  const written = readNested(FIELD_KEYS.mask, node);
  return {
    metadata,
    enabled: readValue(FIELD_KEYS.enabled, origins.get('enabled')?.value) ?? DEFAULTS.enabled,
    column: columnName(metadata.name, as, rules),
    as,
    type,
    mask: node && written && maskFor({ metadata, type }, written, node),
    businessName: readValue(FIELD_KEYS.businessName, origins.get('businessName')?.value),
    description: readValue(FIELD_KEYS.description, origins.get('description')?.value),
    origins,
  };
}
