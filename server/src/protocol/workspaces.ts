/** The jobs of workspaces and batches. */
import type { RunReport } from './runs';

/** What one run sets over the workspace's own settings. */
export interface PopulationOverrides {
  parameters?: Record<string, string | string[]>;
  /** Each replaces the configured filters of its kind. */
  globalFilter?: string[];
  tableFilters?: { filter?: string; tables: string[]; percent?: number; limit?: number }[];
  writeMode?: 'overwrite' | 'append';
  fetchSize?: number;
  batchCommitSize?: number;
  rejectionThreshold?: number | 'unlimited';
}

export interface PopulateRequest extends PopulationOverrides {
  workspace: string;
  dryRun?: boolean;
  /** Confirms overwriting tables that Tidemark did not create. */
  yes?: boolean;
  structureOnly?: boolean;
}

export interface WorkspaceRequests {
  populate: PopulateRequest;
  /**
   * Saves the population as this batch's step for its workspace, creating the batch if need be. With `keepOptions`, a
   * step that exists keeps what `step` does not give.
   */
  createBatch: { batch: string; step: PopulateRequest; schedule?: string; keepOptions?: boolean };
  /** `date` is the day that `$run_date` stands for. */
  batchRun: { name: string; date?: string };
  batchRestart: { runId: string };
  abort: { runId: string };
  /** Serves Temporal's task queue until it is aborted. */
  worker: { jobs?: number };
}

export interface WorkspaceResults {
  /** An object for each source object of each sandbox table, with its `table` and its effective `filter`. */
  populate: RunReport;
  createBatch: { batch: string; file: string };
  batchRun: RunReport;
  batchRestart: RunReport;
  abort: { runId: string; status: RunReport['status'] };
  worker: { taskQueue: string };
}
