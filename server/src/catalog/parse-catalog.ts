import type { z } from 'zod';
import { groupBy } from '../common/group-by';
import { isGlob, parseName } from '../common/name-pattern';
import type { LevelSettings } from '../protocol/levels';
import { readBatch } from './batches/read-batch';
import { readNotification } from './batches/read-notification';
import { refuseNewerVersion } from './checks/newer-version';
import { targetName } from './metadata/names';
import type { Catalog, CatalogSource } from './model/model';
import type { CatalogOrigins, Layer, ReplicationOrigins, Section, SourceOrigins } from './model/origins';
import { stagingMetadataName, type Replication, type Warehouse } from './model/replication';
import { REPLICATION_KEYS, WAREHOUSE_KEYS } from './schema/replication-schema';
import { CATALOG_KEYS, DEFAULT_LOG_RETAINED, DEFAULTS, SETTINGS_KEYS, SOURCE_KEYS } from './schema/schema';
import { readTemporalSettings } from './schema/temporal-settings';
import { readValue, text, textOrList } from './schema/values';
import { readLevelSettings } from './sources/levels';
import { readSettings, readWorkspace } from './workspaces/read-workspace';
import { entriesOf, entriesUnder, itemsOf, valueOf, type CatalogFile, type Entry } from './yaml/tree';
import { readDocument } from './yaml/yaml-tree';

/** Takes whatever is valid and never throws; `analyseCatalog` reports the rest. */
export function parseCatalog(files: CatalogFile[]): Catalog {
  // By code unit, so that the order is the same in every locale.
  const sorted = files.toSorted((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  const documents = sorted.map((file) => refuseNewerVersion(readDocument(file)));
  const top = documents.flatMap(({ root }) => entriesOf(root));
  const origins = findOrigins(top);
  const levels = readLevelSettings(origins.levels);
  const templates = new Map([...origins.templates].map(([name, { entries }]) => [name, readSettings(entries)]));
  return {
    levels,
    maskSecret: readValue(text, origins.maskSecret?.value),
    openLineage: readValue(text, origins.openLineage?.value),
    historyRetention: readValue(
      SETTINGS_KEYS.historyRetention,
      valueOf(entriesUnder(top, 'settings'), 'historyRetention'),
    ),
    notifications: new Map(
      [...origins.notifications].map(([name, { entries }]) => [name, readNotification(name, entries)]),
    ),
    temporal: readTemporalSettings(origins.temporal),
    connections: readEach(origins.connections, text),
    target: readValue(CATALOG_KEYS.target, origins.target?.value),
    parameters: readEach(origins.parameters, textOrList),
    sources: new Map([...origins.sources].map(([name, { settings }]) => [name, readSource(name, settings, levels)])),
    warehouses: new Map(
      [...sections(top, 'warehouses')].map(([name, { entries }]) => [name, readWarehouse(name, entries)]),
    ),
    replications: new Map(
      [...origins.replications].map(([name, { settings }]) => [name, readReplication(name, settings)]),
    ),
    templates,
    workspaces: new Map(
      [...origins.workspaces].map(([name, { entries }]) => [name, readWorkspace(name, entries, templates)]),
    ),
    batches: new Map([...origins.batches].map(([name, { entries }]) => [name, readBatch(name, entries)])),
    documents: new Map(documents.map((document) => [document.name, document])),
    origins,
  };
}

function findOrigins(top: Entry[]): CatalogOrigins {
  const sources = new Map<string, SourceOrigins>();
  for (const [name, { key, entries }] of sections(top, 'sources')) {
    const references = entries.flatMap((entry) => (entry.key.text === 'references' ? itemsOf(entry.value) : []));
    sources.set(name, { key, settings: byKey(entries), references, layers: findLayers(name, entries) });
  }
  const replications = new Map<string, ReplicationOrigins>();
  for (const [name, { key, entries }] of sections(top, 'replications')) {
    replications.set(name, { key, settings: entries, tables: entriesUnder(entries, 'tables') });
  }
  return {
    target: byKey(top).get('target'),
    connections: byKey(entriesUnder(top, 'connections')),
    parameters: byKey(entriesUnder(top, 'parameters')),
    maskSecret: byKey(entriesUnder(top, 'settings')).get('maskSecret'),
    openLineage: byKey(entriesUnder(top, 'settings')).get('openLineage'),
    levels: byKey(entriesUnder(entriesUnder(top, 'settings'), 'levels')),
    temporal: byKey(entriesUnder(entriesUnder(top, 'settings'), 'temporal')),
    sources,
    warehouses: new Map([...sections(top, 'warehouses')].map(([name, { entries }]) => [name, byKey(entries)])),
    replications,
    templates: sections(top, 'templates'),
    workspaces: sections(top, 'workspaces'),
    batches: sections(top, 'batches'),
    notifications: sections(top, 'notifications'),
  };
}

/** The named parts under a top-level key, each with its entries from all files. */
function sections(top: Entry[], under: string): Map<string, Section> {
  const found = new Map<string, Section>();
  for (const [name, parts] of groupBy(entriesUnder(top, under), ({ key }) => key.text)) {
    if (parts[0]) found.set(name, { key: parts[0].key, entries: parts.flatMap(({ value }) => entriesOf(value)) });
  }
  return found;
}

function readWarehouse(name: string, entries: Entry[]): Warehouse {
  const written = byKey(entries);
  return {
    name,
    settings: Object.fromEntries(readEach(byKey(entriesUnder(entries, 'settings')), text)),
    role: readValue(WAREHOUSE_KEYS.role, written.get('role')?.value),
    connection: readValue(WAREHOUSE_KEYS.connection, written.get('connection')?.value),
  };
}

function readReplication(name: string, entries: Entry[]): Pick<Replication, 'name' | 'schema'> {
  return { name, schema: targetName(readValue(REPLICATION_KEYS.schema, byKey(entries).get('schema')?.value) ?? name) };
}

function findLayers(source: string, entries: Entry[]): Layer[] {
  const defaults = entries
    .filter(({ key }) => key.text === 'defaults')
    .map((entry): Layer => ({ ...entry, kind: 'defaults', path: ['sources', source, 'defaults'], parts: [] }));
  const named = entriesUnder(entries, 'objects').map((entry): Layer => {
    const parts = parseName(entry.key.text) ?? [];
    const path = ['sources', source, 'objects', entry.key.text];
    const { key, value, alias, mergedAt } = entry;
    return {
      key,
      value,
      alias,
      mergedAt,
      kind: parts.some(isGlob) ? 'glob' : 'exact',
      path,
      parts: parts.length > 2 ? [] : parts,
    };
  });
  return [...defaults, ...named.filter(({ kind }) => kind === 'glob'), ...named.filter(({ kind }) => kind === 'exact')];
}

function readSource(name: string, settings: Map<string, Entry>, levels: LevelSettings): CatalogSource {
  const level = readValue(SOURCE_KEYS.level, settings.get('level')?.value);
  return {
    name,
    connection: readValue(SOURCE_KEYS.connection, settings.get('connection')?.value) ?? name,
    schema: targetName(readValue(SOURCE_KEYS.schema, settings.get('schema')?.value) ?? name),
    naming: readValue(SOURCE_KEYS.naming, settings.get('naming')?.value) ?? DEFAULTS.naming,
    timezone: readValue(SOURCE_KEYS.timezone, settings.get('timezone')?.value),
    drift: readValue(SOURCE_KEYS.drift, settings.get('drift')?.value) ?? DEFAULTS.drift,
    readers: readValue(SOURCE_KEYS.readers, settings.get('readers')?.value) ?? [],
    maxLogRetained:
      readValue(SOURCE_KEYS.maxLogRetained, settings.get('maxLogRetained')?.value) ?? DEFAULT_LOG_RETAINED,
    level: level ?? levels.default,
    levelIsDefault: level === undefined,
    sampleProbability:
      readValue(SOURCE_KEYS.sampleProbability, settings.get('sampleProbability')?.value) ?? levels.sampleProbability,
  };
}

function byKey(entries: Entry[]): Map<string, Entry> {
  return new Map(entries.map((entry) => [entry.key.text, entry]));
}

function readEach<T>(entries: Map<string, Entry>, schema: z.ZodType<T>): Map<string, T> {
  const values = new Map<string, T>();
  for (const [name, entry] of entries) {
    const value = readValue(schema, entry.value);
    if (value !== undefined) values.set(name, value);
  }
  return values;
}

/** The names of all metadata that the catalog can have: its sources', and its replications'. */
export function metadataNames({ sources, replications }: Catalog): string[] {
  return [...sources.keys(), ...[...replications.values()].map(stagingMetadataName)];
}
