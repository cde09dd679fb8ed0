import type { z } from 'zod';
import type { LevelSettings } from '../protocol/levels';
import { refuseNewerVersion } from './checks/newer-version';
import { groupBy } from './group-by';
import { readLevelSettings } from './levels';
import type { Catalog, CatalogFile, CatalogSource } from './model';
import { isGlob, parseName } from './name-pattern';
import { targetName } from './names';
import type { CatalogOrigins, Layer, SourceOrigins } from './origins';
import { CATALOG_KEYS, DEFAULTS, SOURCE_KEYS } from './schema';
import { entriesOf, type Entry } from './tree';
import { readValue, text, textOrList } from './values';
import { readDocument } from './yaml-tree';

/** Takes whatever is valid and never throws; `analyseCatalog` reports the rest. */
export function parseCatalog(files: CatalogFile[]): Catalog {
  // By code unit, so that the order is the same in every locale.
  const sorted = files.toSorted((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  const documents = sorted.map((file) => refuseNewerVersion(readDocument(file)));
  const origins = findOrigins(documents.flatMap(({ root }) => entriesOf(root)));
  const levels = readLevelSettings(origins.levels);
  return {
    levels,
    connections: readEach(origins.connections, text),
    target: readValue(CATALOG_KEYS.target, origins.target?.value),
    parameters: readEach(origins.parameters, textOrList),
    sources: new Map([...origins.sources].map(([name, { settings }]) => [name, readSource(name, settings, levels)])),
    documents: new Map(documents.map((document) => [document.name, document])),
    origins,
  };
}

function findOrigins(top: Entry[]): CatalogOrigins {
  const sources = new Map<string, SourceOrigins>();
  for (const [name, parts] of groupBy(entriesUnder(top, 'sources'), ({ key }) => key.text)) {
    const entries = parts.flatMap(({ value }) => entriesOf(value));
    if (parts[0]) sources.set(name, { key: parts[0].key, settings: byKey(entries), layers: findLayers(name, entries) });
  }
  return {
    target: byKey(top).get('target'),
    connections: byKey(entriesUnder(top, 'connections')),
    parameters: byKey(entriesUnder(top, 'parameters')),
    levels: byKey(entriesUnder(entriesUnder(top, 'settings'), 'levels')),
    sources,
  };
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
    timezone: readValue(SOURCE_KEYS.timezone, settings.get('timezone')?.value),
    drift: readValue(SOURCE_KEYS.drift, settings.get('drift')?.value) ?? DEFAULTS.drift,
    level: level ?? levels.default,
    levelIsDefault: level === undefined,
    sampleProbability:
      readValue(SOURCE_KEYS.sampleProbability, settings.get('sampleProbability')?.value) ?? levels.sampleProbability,
  };
}

function entriesUnder(entries: Entry[], name: string): Entry[] {
  return entries.filter(({ key }) => key.text === name).flatMap(({ value }) => entriesOf(value));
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
