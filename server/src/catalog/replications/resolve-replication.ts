import type { z } from 'zod';
import { groupBy } from '../../common/group-by';
import { isGlob, parseName, partText } from '../../common/name-pattern';
import type { ObjectMetadata } from '../../db/common/metadata';
import { displayName, targetName } from '../metadata/names';
import { ObjectIndex } from '../metadata/object-index';
import type { Catalog } from '../model/model';
import type { ReplicationOrigins } from '../model/origins';
import type { ReplicaKind, ReplicatedTable, Replication } from '../model/replication';
import { DEFAULT_SUFFIXES, REPLICATION_DEFAULTS, TABLE_KEYS } from '../schema/replication-schema';
import * as value from '../schema/values';
import { fieldsNamed } from '../sources/resolve-fields';
import { entriesOf, type Entry, type ScalarNode } from '../yaml/tree';
import type { Staging } from './staging';

export interface ResolvedReplication {
  replication: Replication;
  origins: ReplicationOrigins;
  staging: Staging;
  tables: ResolvedTable[];
}

export interface ResolvedTable {
  table: ReplicatedTable;
  /** Its name under `tables`, as first written. */
  key: ScalarNode;
  entries: Entry[];
  /** Several mean that the name is ambiguous. */
  matches: ObjectMetadata[];
  /** The entry in force for each key, those under `suffixes` and `schemas` as `suffixes.table` and so on. */
  settings: Map<string, Entry>;
}

type Settings = { [K in keyof typeof TABLE_KEYS]: z.output<(typeof TABLE_KEYS)[K]> };

const SCHEMAS: { [K in keyof Settings]: z.ZodType<Settings[K]> } = TABLE_KEYS;

/** What is wrong is left out here; the checks report it and block the table. */
export function resolveReplication(
  catalog: Catalog,
  place: Pick<Replication, 'name' | 'schema'>,
  origins: ReplicationOrigins,
  staging: Staging,
): ResolvedReplication {
  const index = new ObjectIndex(staging.tables);
  const named = origins.tables.flatMap((entry) => {
    const parts = parseName(entry.key.text) ?? [];
    const last = parts.at(-1);
    if (!last || parts.length > 2 || parts.some(isGlob)) return [];
    const matches = index.find(parts);
    const metadata = matches.length === 1 ? matches[0] : undefined;
    return { entry, matches, metadata, name: metadata?.name ?? partText(last) };
  });
  const tables = [...groupBy(named, ({ name }) => name).values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const entries = group.map(({ entry }) => entry);
    const settings = layered([...origins.settings, ...entries.flatMap((entry) => entriesOf(entry.value))]);
    const table = resolveTable(catalog, place, first, settings);
    return { table, key: first.entry.key, entries, matches: first.matches, settings };
  });
  return { replication: { ...place, tables: tables.map(({ table }) => table) }, origins, staging, tables };
}

function layered(entries: Entry[]): Map<string, Entry> {
  const settings = new Map<string, Entry>();
  const lay = (name: string, entry: Entry): void => {
    if (entry.value.kind === 'null') settings.delete(name);
    else settings.set(name, entry);
  };
  for (const entry of entries) {
    const name = entry.key.text;
    if (name !== 'suffixes' && name !== 'schemas') lay(name, entry);
    else if (entry.value.kind === 'null' && !entry.value.blank) {
      for (const kind of Object.keys(DEFAULT_SUFFIXES)) settings.delete(`${name}.${kind}`);
    } else for (const inner of entriesOf(entry.value)) lay(`${name}.${inner.key.text}`, inner);
  }
  return settings;
}

function resolveTable(
  { warehouses }: Catalog,
  { name: replication, schema }: Pick<Replication, 'name' | 'schema'>,
  { name, metadata }: { name: string; metadata?: ObjectMetadata },
  settings: Map<string, Entry>,
): ReplicatedTable {
  const written = <K extends keyof Settings>(key: K): Settings[K] | undefined =>
    value.readValue(SCHEMAS[key], settings.get(key)?.value);
  const setting = <K extends keyof typeof REPLICATION_DEFAULTS>(key: K): Settings[K] =>
    written(key) ?? SCHEMAS[key].parse(REPLICATION_DEFAULTS[key]);
  const spelt = (field = ''): string => {
    const [found, another] = fieldsNamed(field, metadata?.fields ?? []);
    return found && !another ? found.name : field;
  };
  const object = (kind: ReplicaKind): ReplicatedTable['staging'] => ({
    schema: targetName(value.readValue(value.name, settings.get(`schemas.${kind}`)?.value) ?? schema),
    name: name + (value.readValue(value.text, settings.get(`suffixes.${kind}`)?.value) ?? DEFAULT_SUFFIXES[kind]),
  });
  const sequenceField = written('sequenceField');
  return {
    name: displayName(replication, { name }),
    replication,
    enabled: setting('enabled'),
    staging: { schema, name },
    metadata,
    key: [...new Set(written('candidateKey')?.map((field) => spelt(field)))],
    timestampField: spelt(written('timestampField')),
    sequenceField: sequenceField && spelt(sequenceField),
    changeField: spelt(written('changeField')),
    flags: { insert: setting('insertFlag'), update: setting('updateFlag'), delete: setting('deleteFlag') },
    deleteType: setting('deleteType'),
    showSoftDeletes: setting('showSoftDeletes'),
    unchangedValue: setting('unchangedValue'),
    rejectionThreshold: setting('rejectionThreshold'),
    warehouse: warehouses.get(written('warehouse') ?? ''),
    mergePeriod: setting('mergePeriod'),
    freshness: written('freshness'),
    deltaSize: written('deltaSize'),
    controllerPeriod: setting('controllerPeriod'),
    objects: { table: object('table'), view: object('view'), stream: object('stream'), task: object('task') },
    cleanupStaging: setting('cleanupStaging'),
    stagingRetention: setting('stagingRetention'),
    backupRetention: setting('backupRetention'),
    keepsOnlyCopy: written('backupRetention') === undefined,
    statisticsRetention: setting('statisticsRetention'),
  };
}
