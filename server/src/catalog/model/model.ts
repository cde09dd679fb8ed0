import type { Hint } from '../../db/common/hints';
import type { FieldMetadata, KeyReference, ObjectMetadata, SourceKind } from '../../db/common/metadata';
import type { Level, LevelSettings } from '../../protocol/levels';
import type { Filter } from '../../sql/filter';
import type { Query } from '../../sql/parse-query';
import type { Diagnostic } from '../diagnostics/diagnostic';
import type { SourceHistory } from '../metadata/metadata';
import type { CatalogDocument } from '../yaml/yaml-tree';
import type { Mask } from './masks';
import type { Check, Notification } from './operations';
import type { CatalogOrigins, ObjectOrigins, Origin } from './origins';
import type { Replication, Warehouse } from './replication';
import type { Batch, PopulationSettings, TableFilter, Workspace } from './workspace';

export type MergeStrategy = 'full' | 'incremental' | 'fullDedupe' | 'direct' | 'append' | 'history';
export type Deletes = 'hard' | 'soft' | 'ignore';
export type LoadStrategy = 'full' | 'incremental' | 'log';
export type WatermarkKind = 'timestamptz' | 'timestamp' | 'date' | 'integer';
export type Naming = 'source' | 'snake_case';
export type Lookback = { seconds: number } | { count: string };

/** The catalog's files, merged. Texts still hold their `${NAME}` references. */
export interface Catalog {
  connections: Map<string, string>;
  /** A connection's name; absent for the default embedded database. */
  target?: string;
  parameters: Map<string, string | string[]>;
  levels: LevelSettings;
  maskSecret?: string;
  openLineage?: string;
  /** In seconds. */
  historyRetention?: number;
  notifications: Map<string, Notification>;
  temporal?: TemporalSettings;
  sources: Map<string, CatalogSource>;
  warehouses: Map<string, Warehouse>;
  /** Their tables need metadata, and so are in the analysis. */
  replications: Map<string, Pick<Replication, 'name' | 'schema'>>;
  templates: Map<string, Partial<PopulationSettings>>;
  workspaces: Map<string, Workspace>;
  batches: Map<string, Batch>;
  /** By file name, in the order in which they are merged. */
  documents: Map<string, CatalogDocument>;
  origins: CatalogOrigins;
  /** What the queries' `sqlFile`s hold, by their paths as written. Absent until they have been read. */
  sqlFiles?: ReadonlyMap<string, SqlFile>;
}

export interface SqlFile {
  text?: string;
  /** Why it has no text. */
  problem?: string;
}

export interface CatalogSource {
  name: string;
  connection: string;
  /** The schema that its tables get in the target. */
  schema: string;
  naming: Naming;
  timezone?: string;
  drift: 'auto' | 'hold';
  readers: string[];
  /** In bytes. */
  maxLogRetained: number;
  /** What its objects inherit: its own, or else the catalog's default. */
  level: Level;
  levelIsDefault: boolean;
  sampleProbability: number;
}

/** One of a source's objects with every setting layered, defaulted and matched to the metadata's own spelling. */
export interface CatalogObject {
  /** `source.schema.object`, each part quoted where a selector needs it. */
  name: string;
  source: CatalogSource;
  metadata: ObjectMetadata;
  /** What its source has lost. Absent where that is nothing. */
  history?: SourceHistory;
  enabled: boolean;
  level: Level;
  /** Nothing but `settings.levels.default` gives the level, so one that the target remembers comes first. */
  levelIsDefault: boolean;
  sampleProbability: number;
  table: string;
  description?: string;
  mergeStrategy: MergeStrategy;
  loadStrategy: LoadStrategy;
  /** Absent where the catalog leaves it to the kind of load. */
  deletes?: Deletes;
  /** Empty when the object has none. */
  key: string[];
  watermark?: { field: string; kind: WatermarkKind };
  lookback?: Lookback;
  where?: Filter;
  query?: Query;
  /** Every field of the object, in the source's order. */
  fields: CatalogField[];
  /** Its foreign keys, and those that the catalog declares. */
  references: Reference[];
  options: Record<string, string | string[]>;
  loadGroup?: string;
  /** `Infinity` for `unlimited`. */
  rejectionThreshold: number;
  maxDeletePercent: number;
  reread: 'auto' | 'manual';
  checks: Check[];
  /** In seconds. */
  freshness?: number;
  origins: ObjectOrigins;
}

export interface Reference extends KeyReference {
  /** Only the rows that meet this condition refer to the parent. */
  where?: Filter;
  /** A subset follows it only from the referring row to the parent. */
  upOnly?: boolean;
  /** The database has no such foreign key. */
  undeclared?: boolean;
}

export interface CatalogField {
  metadata: FieldMetadata;
  enabled: boolean;
  /** Its column in the target. Of a disabled field, the one that keeps what was loaded before. */
  column: string;
  /** The name that the catalog asks for. */
  as?: string;
  /** The target type that the catalog asks for, in place of the metadata's. */
  type?: string;
  mask?: Mask;
  businessName?: string;
  description?: string;
  /** The entry in force for each of its settings; absent where `fields` says nothing about it. */
  origins?: ReadonlyMap<string, Origin>;
}

export interface Analysis {
  /** By source: every object of each source that has metadata, those that no entry matches being disabled. */
  objects: Map<string, CatalogObject[]>;
  /** By source; unknown where there is no metadata and a variable hides the connection. */
  kinds: Map<string, SourceKind | undefined>;
  replications: Map<string, Replication>;
  diagnostics: Diagnostic[];
}

export type TemporalTextKey =
  'address' | 'namespace' | 'taskQueue' | 'apiKey' | 'caFile' | 'certFile' | 'keyFile' | 'serverName';

export interface TemporalSettings extends Partial<Record<TemporalTextKey, string>> {
  tls?: boolean;
  connectionLimit: number;
  connectionLimits: Map<string, number>;
}

/** One source object that feeds one sandbox table. */
export interface WorkspaceTable {
  schema: string;
  table: string;
  object: CatalogObject;
  /** The filters that apply to it beside the object's own `where`, to be joined by AND. */
  filters: { kind: 'global' | 'table'; text: string }[];
  /** Of a subset: it is copied entire. */
  whole?: boolean;
  /** Of a subset: how many of the rows that pass its filters are starting rows. */
  sample?: Pick<TableFilter, 'percent' | 'limit'>;
  /** It is a view that could show a masked field, and so is skipped. */
  withheld?: boolean;
  /** Why it is not copied, as a clause; absent when it is. */
  skipped?: string;
  hints: { source: Hint[]; target: Hint[] };
}
