/** The text of `metadata/<source>.json`. The same structure always gives the same text, so a diff shows only drift. */
import {
  hasNeverRun,
  type FieldMetadata,
  type KeyReference,
  type ObjectMetadata,
  type ObjectName,
  type SourceKind,
} from '../../db/common/metadata';
import { CONNECTORS } from '../../db/registry';
import { Failure } from '../../protocol/failure';
import type { GoneField, GoneKey, GoneObject, SourceMetadata } from './metadata';

const FORMAT_VERSION = 1;

const OBJECT_KINDS: unknown[] = [
  'table',
  'view',
  'materializedView',
  'file',
  'query',
] satisfies ObjectMetadata['kind'][];

export class NewerMetadataFailure extends Failure {
  override name = 'NewerMetadataFailure';
}

export function formatMetadata({ kind, objects, gone = [], goneObjects = [], goneKeys = [] }: SourceMetadata): string {
  const known = objects.filter((object) => !hasNeverRun(object));
  const list = formatList(known.toSorted(compareNames).map(formatObject), '  ');
  const remembered = Object.entries({
    gone: gone.map(formatGone),
    goneObjects: goneObjects.map(formatGoneObject),
    goneKeys: goneKeys.map(formatForeignKey),
  })
    .map(([key, items]) => (items.length > 0 ? `  "${key}": ${formatList(items.sort(), '  ')},\n` : ''))
    .join('');
  return `{\n  "version": ${FORMAT_VERSION},\n  "kind": ${JSON.stringify(kind)},\n${remembered}  "objects": ${list}\n}\n`;
}

/** `file` is for messages. */
export function parseMetadata(text: string, file: string): SourceMetadata {
  const damaged = (cause: string): Failure =>
    new Failure(`${file} is damaged: ${cause}. Restore it from version control, or extract the source again.`);
  let content: unknown;
  try {
    content = JSON.parse(text);
  } catch {
    throw damaged(/^<{7} /m.test(text) ? 'it has an unresolved merge conflict' : 'it is not valid JSON');
  }
  if (!isRecord(content)) throw damaged('it is not a JSON object');
  const { version, kind, objects, gone, goneObjects, goneKeys } = content;
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    throw new NewerMetadataFailure(
      `${file} has format version ${version}, and this Tidemark reads only version ${FORMAT_VERSION}. Update Tidemark.`,
    );
  }
  if (version !== FORMAT_VERSION) throw damaged('it has no valid "version"');
  if (!isSourceKind(kind) || !Array.isArray(objects)) throw damaged('it has no valid "kind" and "objects"');
  if (gone !== undefined && !isGoneList(gone)) throw damaged('its "gone" is malformed');
  if (goneObjects !== undefined && !isGoneObjectList(goneObjects)) throw damaged('its "goneObjects" is malformed');
  if (goneKeys !== undefined && !isGoneKeyList(goneKeys)) throw damaged('its "goneKeys" is malformed');
  if (objects.every(isObject))
    return { kind, objects, ...(gone && { gone }), ...(goneObjects && { goneObjects }), ...(goneKeys && { goneKeys }) };
  throw damaged(`object number ${objects.findIndex((object) => !isObject(object)) + 1} is malformed`);
}

function compareNames(a: ObjectName, b: ObjectName): number {
  return compareText(a.schema ?? '', b.schema ?? '') || compareText(a.name, b.name);
}

function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

function formatObject(object: ObjectMetadata): string {
  const { schema, name, kind, comment, ofExtension, primaryKey, uniqueKeys, foreignKeys = [] } = object;
  // Two significant digits, so that the ordinary growth of a table seldom changes the file.
  const estimatedRows = object.estimatedRows && Number(Math.round(object.estimatedRows).toPrecision(2));
  const parents = object.parents?.map((parent) => ({ schema: parent.schema, name: parent.name }));
  const query = object.query && { digest: object.query.digest, traces: object.query.traces };
  const lines = [
    ...formatProperties({
      schema,
      name,
      kind,
      query,
      estimatedRows,
      unreadable: object.unreadable,
      comment,
      ofExtension,
      primaryKey,
      uniqueKeys,
      parents,
    }),
    ...(foreignKeys.length > 0
      ? [`"foreignKeys": ${formatList(foreignKeys.map(formatForeignKey).sort(), '      ')}`]
      : []),
    `"fields": ${formatList(object.fields.map(formatField), '      ')}`,
  ];
  return `{\n      ${lines.join(',\n      ')}\n    }`;
}

function formatField({ name, type, targetType, nullable, id, computedFrom, comment }: FieldMetadata): string {
  return `{ ${formatProperties({ name, type, targetType, nullable, id, computedFrom, comment }).join(', ')} }`;
}

function formatForeignKey(key: KeyReference & Partial<GoneKey>): string {
  const {
    fields,
    parent: { schema, name },
    parentFields,
    ignoresCase,
  } = key;
  const object = key.object && { schema: key.object.schema, name: key.object.name };
  return `{ ${formatProperties({ object, fields, parent: { schema, name }, parentFields, ignoresCase }).join(', ')} }`;
}

function formatGone({ object, name, renamedTo, successors }: GoneField): string {
  const owner = { schema: object.schema, name: object.name };
  return `{ ${formatProperties({ object: owner, name, renamedTo, successors }).join(', ')} }`;
}

function formatGoneObject({ schema, name, successors }: GoneObject): string {
  return `{ ${formatProperties({ schema, name, successors: successors.toSorted(compareNames) }).join(', ')} }`;
}

function formatProperties(properties: Record<string, unknown>): string[] {
  return Object.entries(properties)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `"${key}": ${JSON.stringify(value)}`);
}

function formatList(items: string[], indent: string): string {
  return items.length === 0 ? '[]' : `[\n${indent}  ${items.join(`,\n${indent}  `)}\n${indent}]`;
}

// Checked in place and not with zod, which would copy each of the hundreds of thousands of fields in a large source.

function isSourceKind(value: unknown): value is SourceKind {
  return CONNECTORS.some(({ kind }) => kind === value);
}

function isObject(value: unknown): value is ObjectMetadata {
  return (
    isNamed(value) &&
    OBJECT_KINDS.includes(value.kind) &&
    (value.query === undefined || isQueryFacts(value.query)) &&
    isOptional(value.estimatedRows, 'number') &&
    isOptional(value.unreadable, 'string') &&
    isOptional(value.comment, 'string') &&
    isOptional(value.ofExtension, 'boolean') &&
    (value.primaryKey === undefined || isKey(value.primaryKey)) &&
    (value.uniqueKeys === undefined || isListOf(value.uniqueKeys, isKey)) &&
    (value.foreignKeys === undefined || isListOf(value.foreignKeys, isForeignKey)) &&
    (value.parents === undefined || isListOf(value.parents, isNamed)) &&
    isListOf(value.fields, isField)
  );
}

function isQueryFacts(value: unknown): boolean {
  const isOrigin = (origin: unknown): boolean => isNamed(origin) && typeof origin.field === 'string';
  const isTrace = (it: unknown): boolean =>
    isRecord(it) && typeof it.field === 'string' && isListOf(it.from, isOrigin) && isOptional(it.untraced, 'string');
  return isRecord(value) && typeof value.digest === 'string' && isListOf(value.traces ?? [], isTrace);
}

function isForeignKey(value: unknown): boolean {
  return isRecord(value) && isKey(value.fields) && isNamed(value.parent) && isKey(value.parentFields);
}

function isGoneList(value: unknown): value is GoneField[] {
  return isListOf(
    value,
    (item) => isNamed(item) && isNamed(item.object) && isOptional(item.renamedTo, 'string') && isKey(item.successors),
  );
}

function isGoneObjectList(value: unknown): value is GoneObject[] {
  return isListOf(value, (item) => isNamed(item) && isListOf(item.successors, isNamed));
}

function isGoneKeyList(value: unknown): value is GoneKey[] {
  return isListOf(value, (item) => isRecord(item) && isNamed(item.object) && isForeignKey(item));
}

function isField(value: unknown): boolean {
  return (
    isRecord(value) &&
    typeof value.name === 'string' &&
    typeof value.type === 'string' &&
    typeof value.targetType === 'string' &&
    typeof value.nullable === 'boolean' &&
    isOptional(value.id, 'number') &&
    (value.computedFrom === undefined || isKey(value.computedFrom)) &&
    isOptional(value.comment, 'string')
  );
}

function isNamed(value: unknown): value is Record<string, unknown> {
  return isRecord(value) && typeof value.name === 'string' && isOptional(value.schema, 'string');
}

function isKey(value: unknown): boolean {
  return isListOf(value, (name) => typeof name === 'string');
}

function isListOf(value: unknown, isItem: (item: unknown) => boolean): boolean {
  return Array.isArray(value) && value.every(isItem);
}

function isOptional(value: unknown, type: 'string' | 'number' | 'boolean'): boolean {
  return value === undefined || typeof value === type;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
