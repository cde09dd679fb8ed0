/** What the editor asks the language server beyond the standard protocol. A `folder` is an absolute path. */
import type { Level, LevelSettings } from './levels';

export const LANGUAGE_ID = 'tidemark-catalog';

/** Sent by the server, with no parameters, when an answer to any of the requests may have changed. */
export const CATALOGS_CHANGED = 'tidemark/catalogsChanged';

/** One request a level, so that a source with thousands of objects costs nothing until it is looked at. */
export interface CatalogRequests {
  'tidemark/catalogs': { params: Record<string, never>; result: CatalogSummary[] };
  'tidemark/objects': { params: { folder: string; source: string }; result: ObjectSummary[] };
  'tidemark/fields': { params: { folder: string; source: string; object: string }; result: FieldSummary[] };
  'tidemark/sandboxTables': {
    params: { folder: string; workspace: string; schema: string };
    result: SandboxTableSummary[];
  };
  /** Of the enabled objects. */
  'tidemark/disabledFields': {
    params: { folder: string };
    result: { source: string; object: string; field: string }[];
  };
  /** Where a source, an object or a field is written, counted from 1. */
  'tidemark/place': {
    params: { folder: string; source: string; object?: string; field?: string };
    result: { file: string; line: number; column: number } | null;
  };
  /** Where the key at a path is written. */
  'tidemark/keyPlace': {
    params: { folder: string; path: string[] };
    result: { file: string; line: number; column: number } | null;
  };
  /** For a command that needs what a job has just extracted, and cannot wait for a file watcher. */
  'tidemark/rereadMetadata': { params: { folder: string }; result: null };
}

export type CatalogMethod = keyof CatalogRequests;
export type ParamsOf<M extends CatalogMethod> = CatalogRequests[M]['params'];
export type ResultOf<M extends CatalogMethod> = CatalogRequests[M]['result'];

export interface CatalogSummary {
  folder: string;
  /** The catalog's file names, in the order that they are merged. */
  files: string[];
  /** The `<name>` of each `.env.<name>` file. */
  environments: string[];
  /** Each `NAME` that the catalog refers to as `${NAME}`. */
  variables: string[];
  /** Their names only. */
  connections: string[];
  templates: string[];
  notifications: string[];
  /** Absent for the built-in embedded database. */
  target?: string;
  levels: LevelSettings;
  errors: number;
  warnings: number;
  sources: SourceSummary[];
  replications: ReplicationSummary[];
  workspaces: WorkspaceSummary[];
  batches: BatchSummary[];
}

export interface WorkspaceSummary {
  name: string;
  purpose?: string;
  /** Absent for the target. */
  connection?: string;
  schemas: { name: string; sources: string[] }[];
  problems: Problem[];
}

/** A table that several objects feed is there once for each. */
export interface SandboxTableSummary {
  name: string;
  object: string;
  /** The workspace's own, without the object's `where`. */
  filters: string[];
  /** Why it is not copied, as a clause. */
  skipped?: string;
}

export interface BatchSummary {
  name: string;
  schedule?: string;
  timezone: string;
  /** ISO 8601. Absent when it will not be due again. */
  nextAt?: string;
  steps: {
    kind: 'extract' | 'load' | 'verify' | 'merge' | 'populate' | 'publish' | 'sql' | 'run';
    label: string;
    continueOnError: boolean;
  }[];
  problems: Problem[];
}

export interface ReplicationSummary {
  name: string;
  selector: string;
  /** The staging schema. */
  schema: string;
  /** Those of the replication as a whole. */
  problems: Problem[];
  tables: ReplicatedTableSummary[];
  /** The staging tables in the metadata that the catalog does not list. */
  unlisted: string[];
}

export interface ReplicatedTableSummary {
  /** Its key under `tables`. */
  name: string;
  selector: string;
  enabled: boolean;
  /** As `schema.table`. */
  mergeTable: string;
  problems: Problem[];
}

export interface SourceSummary {
  name: string;
  /** What selects all its objects for a load. */
  selector: string;
  connection: string;
  errors: number;
  /** Absent until the source's metadata is extracted. */
  objects?: { total: number; enabled: number };
  drift?: DriftMark;
}

/** What the last extraction found changed in a source, an object or a field. */
export interface DriftMark {
  /** Such as `new` or `renamed`. */
  word: string;
  /** A sentence each. */
  changes: string[];
}

export interface ObjectSummary {
  /** `source.schema.object`, which is also its selector. */
  name: string;
  /** `schema.object`, unquoted, for people to read. */
  label: string;
  kind: 'table' | 'view' | 'materializedView' | 'file' | 'query';
  enabled: boolean;
  level: Level;
  /** If so, a level that the source was loaded at comes first, which only the target knows. */
  levelIsDefault: boolean;
  mergeStrategy: string;
  /** The target table, as `schema.table`. */
  table: string;
  /** The watermark's field. */
  watermark?: string;
  problems: Problem[];
  drift?: DriftMark;
  estimatedRows?: number;
  description?: string;
}

export interface Problem {
  severity: 'error' | 'warning';
  message: string;
}

export interface FieldSummary {
  name: string;
  type: string;
  enabled: boolean;
  key: boolean;
  watermark: boolean;
  drift?: DriftMark;
  description?: string;
}
