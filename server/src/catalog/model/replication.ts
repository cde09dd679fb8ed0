import type { NameInSchema, ObjectMetadata } from '../../db/common/metadata';

export type ReplicaKind = 'table' | 'view' | 'stream' | 'task';

/** What a merge runs with. */
export interface Warehouse {
  name: string;
  settings: Record<string, string>;
  role?: string;
  /** Another way into the target's database. */
  connection?: string;
}

export interface Replication {
  name: string;
  /** The staging schema. */
  schema: string;
  /** Those that the catalog lists, deactivated ones included. */
  tables: ReplicatedTable[];
}

/** One staging table, with its replication's settings and its own layered and defaulted. Periods are in seconds. */
export interface ReplicatedTable {
  /** `replication.table`, which is also its selector. */
  name: string;
  replication: string;
  enabled: boolean;
  staging: NameInSchema;
  /** Absent where the staging table is not in the metadata. With it, every name here is in the table's own spelling. */
  metadata?: ObjectMetadata;
  key: string[];
  timestampField: string;
  sequenceField?: string;
  changeField: string;
  /** The empty text stands for `<empty>`: a value that is empty or all spaces. */
  flags: Record<'insert' | 'update' | 'delete', string[]>;
  deleteType: 'soft' | 'hard';
  showSoftDeletes: boolean;
  unchangedValue: string;
  rejectionThreshold: number;
  warehouse?: Warehouse;
  mergePeriod: number;
  freshness?: number;
  deltaSize?: number;
  controllerPeriod: number;
  /** Where its four objects go, with suffixes and custom schemas applied. */
  objects: Record<ReplicaKind, NameInSchema>;
  cleanupStaging: boolean;
  stagingRetention: number;
  backupRetention: number;
  /** The catalog sets no `backupRetention`, so a backup stays while staging can't replace it. */
  keepsOnlyCopy: boolean;
  statisticsRetention: number;
}

/** No source's name holds a slash. */
export const STAGING_PREFIX = 'replications/';

/** The name under which the metadata of a replication's staging tables is kept, beside the sources'. */
export function stagingMetadataName(replication: string | Pick<Replication, 'name'>): string {
  return STAGING_PREFIX + (typeof replication === 'string' ? replication : replication.name);
}
