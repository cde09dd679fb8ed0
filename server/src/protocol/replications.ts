/** The jobs of replications. */
import type { Explained } from './failure';
import type { RunReport } from './runs';

export interface ReplicationRequests {
  /** A selector is `replication` or `replication.table`; none means all. `yes` confirms settings that remove rows. */
  merge: { selectors: string[]; dryRun?: boolean; yes?: boolean };
  /** Runs until it is aborted, or with `once` does what is due and ends. */
  schedule: { once?: boolean };
  replicationStatus: { selectors: string[] };
}

export interface ReplicationResults {
  merge: RunReport;
  /** With `once`, the runs that it made, and what went wrong outside them. Otherwise both come as events. */
  schedule: { runs: RunReport[]; errors: Explained[] };
  replicationStatus: { tables: ReplicationStatus[]; environment: string; target: string };
}

export interface ReplicationStatus {
  /** `replication.table`. */
  name: string;
  state: 'notDeployed' | 'active' | 'deactivated';
  /** The records that are not merged yet. */
  waiting: number;
  /** The latest, oldest first. */
  merges: MergeStatistic[];
  /** As `schema.table`, newest first. */
  backups: string[];
}

export interface MergeStatistic {
  /** ISO 8601. */
  at: string;
  seconds: number;
  read: number;
  inserted: number;
  updated: number;
  deleted: number;
  rejected: number;
}
