import type { z } from 'zod';
import type { ObjectMetadata, SourceKind } from '../../db/common/metadata';
import { displayName, targetName } from '../metadata/names';
import type { CatalogField, CatalogObject, CatalogSource, Lookback, Reference } from '../model/model';
import type { Layer, ObjectOrigins } from '../model/origins';
import { addedColumns, defaultKey, defaultLoadStrategy, watermarkKind } from '../model/strategies';
import { tableName } from '../model/target-names';
import { CONNECTOR_OPTIONS } from '../schema/connector-options';
import { DEFAULTS, OBJECT_KEYS } from '../schema/schema';
import { readValue } from '../schema/values';
import { cachedFilter } from './filter-cache';
import { applyLayers } from './layering';
import { resolveChecks } from './resolve-checks';
import { fieldsNamed, resolveFields } from './resolve-fields';

type Settings = { [K in keyof typeof OBJECT_KEYS]: z.output<(typeof OBJECT_KEYS)[K]> };

const SCHEMAS: { [K in keyof Settings]: z.ZodType<Settings[K]> } = OBJECT_KEYS;

const NO_REFERENCES: Reference[] = [];

export function settingOf<K extends keyof Settings>(origins: ObjectOrigins, key: K): Settings[K] | undefined {
  return readValue(SCHEMAS[key], origins.settings.get(key)?.value);
}

/** What is wrong is left out here; the checks report it and block the object. */
export function resolveObject(
  source: CatalogSource,
  kind: SourceKind,
  metadata: ObjectMetadata,
  layers: Layer[],
): CatalogObject {
  const origins = applyLayers(layers);
  const mergeStrategy = settingOf(origins, 'mergeStrategy') ?? DEFAULTS.mergeStrategy;
  const deletes = settingOf(origins, 'deletes');
  const added = addedColumns({ mergeStrategy, deletes });
  const fields = resolveFields(metadata.fields, origins.fields, { naming: source.naming, added });
  const watermark = resolveWatermark(settingOf(origins, 'watermark'), metadata, fields);
  const where = settingOf(origins, 'where');
  const level = settingOf(origins, 'level');
  return {
    name: displayName(source.name, metadata),
    source,
    metadata,
    enabled: layers.length > 0 && (settingOf(origins, 'enabled') ?? DEFAULTS.enabled),
    level: level ?? source.level,
    levelIsDefault: level === undefined && source.levelIsDefault,
    sampleProbability: settingOf(origins, 'sampleProbability') ?? source.sampleProbability,
    table: targetName(settingOf(origins, 'table') ?? tableName(metadata.name, source.naming)),
    description: settingOf(origins, 'description'),
    mergeStrategy,
    loadStrategy: settingOf(origins, 'loadStrategy') ?? defaultLoadStrategy(mergeStrategy),
    deletes,
    key: resolveKey(settingOf(origins, 'candidateKey'), metadata, fields),
    watermark,
    lookback: resolveLookback(settingOf(origins, 'lookback'), watermark),
    where: where === undefined ? undefined : cachedFilter(where, kind),
    fields,
    references: metadata.foreignKeys ?? NO_REFERENCES,
    options: resolveOptions(origins, kind),
    loadGroup: settingOf(origins, 'loadGroup'),
    rejectionThreshold: settingOf(origins, 'rejectionThreshold') ?? DEFAULTS.rejectionThreshold,
    maxDeletePercent: settingOf(origins, 'maxDeletePercent') ?? DEFAULTS.maxDeletePercent,
    reread: settingOf(origins, 'reread') ?? DEFAULTS.reread,
    checks: resolveChecks(layers),
    freshness: settingOf(origins, 'freshness'),
    origins,
  };
}

/** The one field that a name means, if there is just one. */
export function fieldNamed(name: string, metadata: ObjectMetadata, fields: CatalogField[]): CatalogField | undefined {
  const found = fieldsNamed(name, metadata.fields);
  return found.length === 1 ? fields.find((field) => field.metadata === found[0]) : undefined;
}

/** Whole or empty: part of a key would merge rows that differ. */
function resolveKey(named: string[] | undefined, metadata: ObjectMetadata, fields: CatalogField[]): string[] {
  const parts = named
    ? named.map((name) => fieldNamed(name, metadata, fields))
    : defaultKey(metadata).map((name) => fields.find((field) => field.metadata.name === name));
  const usable = parts.flatMap((field) => (field?.enabled ? [field.metadata.name] : []));
  return usable.length === parts.length ? [...new Set(usable)] : [];
}

function resolveWatermark(
  name: string | undefined,
  metadata: ObjectMetadata,
  fields: CatalogField[],
): CatalogObject['watermark'] {
  const field = name === undefined ? undefined : fieldNamed(name, metadata, fields);
  const kind = field?.enabled ? watermarkKind(field.metadata) : undefined;
  return field && kind ? { field: field.metadata.name, kind } : undefined;
}

/** Only a lookback that fits the watermark is kept. Zero fits any, with or without a unit. */
function resolveLookback(lookback: Lookback | undefined, watermark: CatalogObject['watermark']): Lookback | undefined {
  if (!lookback || !watermark) return undefined;
  const counted = watermark.kind === 'integer';
  if ('count' in lookback === counted) return lookback;
  if ('count' in lookback) return lookback.count === '0' ? { seconds: 0 } : undefined;
  return lookback.seconds === 0 ? { count: '0' } : undefined;
}

function resolveOptions(origins: ObjectOrigins, kind: SourceKind): CatalogObject['options'] {
  const options: CatalogObject['options'] = {};
  for (const [name, schema] of Object.entries(CONNECTOR_OPTIONS[kind] ?? {})) {
    const value = readValue(schema, origins.options.get(name)?.value);
    if (value !== undefined) options[name] = value;
  }
  return options;
}
