import { entryName } from '../../catalog/metadata/names';
import type { Catalog, CatalogField, CatalogObject } from '../../catalog/model/model';
import { usesSetting } from '../../catalog/model/strategies';
import { OBJECT_KEYS } from '../../catalog/schema/schema';
import { positionOf } from '../../catalog/yaml/positions';
import { scalarsOf, type Entry } from '../../catalog/yaml/tree';
import { groupBy } from '../../common/group-by';
import { counted, objectPhrase, typePhrase, valuePhrase } from '../phrases';
import { shapeOf } from '../shapes';
import { escaped, paragraphs, table } from './markdown';

const MAX_LISTED = 15;

/** The value and its reason, for the settings whose default is worked out. */
const INFERRED: Record<string, (object: CatalogObject) => [string, string] | undefined> = {
  loadStrategy: ({ loadStrategy }) => [loadStrategy, 'the merge strategy'],
  table: (object) => [
    object.table,
    object.source.naming === 'source' ? "the object's name" : `naming: ${object.source.naming}`,
  ],
  candidateKey: (object) => {
    if (object.key.length === 0 || !usesSetting(object, 'candidateKey')) return undefined;
    return [object.key.join(', '), object.metadata.primaryKey?.length ? 'the primary key' : 'a unique index'];
  },
};

export function describeObjects(catalog: Catalog, objects: CatalogObject[]): string | undefined {
  const [first] = objects;
  if (!first) return undefined;
  if (objects.length === 1) return describeObject(catalog, first);
  const lines = objects
    .slice(0, MAX_LISTED)
    .map(({ metadata }) => `- ${escaped(`${entryName(metadata)}: ${objectPhrase(metadata)}`)}`);
  const more = objects.length - lines.length;
  return paragraphs(`Matches ${counted(objects.length, 'object')}:`, lines.join('\n'), more > 0 && `and ${more} more`);
}

/** Under a glob or `defaults`, one name can mean a field of each of many objects. */
export function describeFields(fields: CatalogField[]): string | undefined {
  const alike = groupBy(fields, ({ metadata }) => `**${escaped(metadata.name)}**: ${escaped(typePhrase(metadata))}`);
  const lines = [...alike]
    .slice(0, MAX_LISTED)
    .map(([line, { length }]) => (length > 1 ? `${line} (${length} objects)` : line));
  const only = fields.length === 1 ? fields[0] : undefined;
  const loadedAs = only?.type ?? only?.metadata.targetType;
  const into = only && only.column !== only.metadata.name ? `, into the column ${escaped(only.column)}` : '';
  const comment = only?.description ?? only?.metadata.comment;
  return paragraphs(
    ...lines,
    alike.size > lines.length && `and ${alike.size - lines.length} more`,
    comment && escaped(comment),
    only && (only.enabled ? `Loaded as ${escaped(loadedAs ?? '')}${into}.` : 'Not loaded.'),
  );
}

function describeObject(catalog: Catalog, object: CatalogObject): string {
  const { metadata, origins, fields } = object;
  const settings = Object.keys(OBJECT_KEYS).flatMap((key) => settingRows(catalog, object, key));
  const options = [...origins.options].map(([name, origin]) =>
    writtenRow(catalog, `options.${name}`, origin, origin.layer.key.text),
  );
  const left = fields.filter(({ enabled }) => !enabled).map((field) => field.metadata.name);
  const renamed = fields
    .filter((field) => field.enabled && field.column !== field.metadata.name)
    .map((field) => `${field.metadata.name} as ${field.column}`);
  const more = renamed.length > MAX_LISTED ? ` and ${renamed.length - MAX_LISTED} more` : '';
  return paragraphs(
    `**${escaped(entryName(metadata))}**: ${objectPhrase(metadata)}`,
    metadata.comment && escaped(metadata.comment),
    object.enabled ? whatLoads(object) : 'Not loaded.',
    table(['Setting', 'Value', 'From'], [...settings, ...options]),
    renamed.length > 0 && `Renamed in the target: ${escaped(renamed.slice(0, MAX_LISTED).join(', '))}${more}`,
    left.length > 0 && `Fields left out: ${escaped(left.join(', '))}`,
  );
}

function whatLoads({ level, source, table: name }: CatalogObject): string {
  if (level === 'managed') return `Loads into ${escaped(`${source.schema}.${name}`)}.`;
  return level === 'registered' ? 'A load keeps its profile and a sample.' : 'A load refreshes only its metadata.';
}

function settingRows(catalog: Catalog, object: CatalogObject, key: string): string[][] {
  const origin = object.origins.settings.get(key);
  if (origin) return [writtenRow(catalog, key, origin, origin.layer.key.text)];
  if (key === 'level' || key === 'sampleProbability') return [inheritedRow(catalog, object, key)];
  const inferred = INFERRED[key]?.(object);
  if (inferred) return [[key, ...inferred]];
  const fallback = shapeOf(OBJECT_KEYS[key as keyof typeof OBJECT_KEYS]).meta.default;
  return ['string', 'number', 'boolean'].includes(typeof fallback) ? [[key, String(fallback), 'default']] : [];
}

function inheritedRow(catalog: Catalog, object: CatalogObject, key: 'level' | 'sampleProbability'): string[] {
  const { sources, levels } = catalog.origins;
  const ofSource = sources.get(object.source.name)?.settings.get(key);
  if (ofSource?.value.kind === 'scalar') return writtenRow(catalog, key, ofSource, `source ${object.source.name}`);
  const setting = levels.get(key === 'level' ? 'default' : key);
  const row = setting?.value.kind === 'scalar' && writtenRow(catalog, key, setting, 'settings.levels');
  const [, value = String(object[key]), from = 'default'] = row || [];
  const remembered = key === 'level' && !catalog.levels.lockToManaged;
  return [key, value, remembered ? `${from}, unless the source was loaded at another level` : from];
}

function writtenRow(catalog: Catalog, label: string, { key, value }: Entry, holder: string): string[] {
  const texts = scalarsOf(value).map(({ text }) => text);
  const from = `${holder} (${key.file}:${positionOf(catalog, key).line})`;
  return [label, value.kind === 'list' ? valuePhrase(texts) : texts.join(''), from];
}
