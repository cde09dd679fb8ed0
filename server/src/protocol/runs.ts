/** What a run reports: as events while it works, and as its result. */
import type { FailureDetail } from './failure';

export type Outcome = 'succeeded' | 'failed' | 'skipped' | 'aborted';

export interface RowCounts {
  read: number;
  inserted: number;
  updated: number;
  deleted: number;
  rejected: number;
}

export type LoadMethod = 'everything' | 'transactions' | 'watermark' | 'files' | 'log';

export interface ObjectReport extends RowCounts {
  /** `source.schema.object`; the source's name alone when the source as a whole is meant. */
  name: string;
  status: Outcome;
  error: string | null;
  warnings: string[];
  /** The code of its error or, where it has none, of its first warning. */
  failure?: FailureDetail;
  /** Populate: nothing was wrong with it, but another table of its schema failed. */
  rolledBack?: true;
  /** The target table, as `schema.table`. */
  table?: string;
  seconds?: number;
  /** Populate: the condition that chose its rows. */
  filter?: string;
  /** Populate: why a subset has the table's rows. Empty where nothing reaches the table. */
  subset?: SubsetPart[];
  /** Populate, in a dry run: the first few values of each masked field, as masked. */
  masked?: { field: string; mask: string; values: (string | null)[] }[];
  /** A batch's step: its own run, once that has started. */
  runId?: string;
  /** Load: what the object's level had it bring. */
  loadType?: 'data' | 'statistics' | 'metadata';
  /** Load: how it found the rows to read. */
  method?: LoadMethod;
  /** Load: why it read everything, where transaction ids could have served. */
  methodReason?: string;
  /** Extract: one sentence for each difference from the metadata file. */
  changes?: string[];
  /** Load: one sentence for each change of the source's structure since the load before. */
  drift?: string[];
  /** Load: the checks that failed, as errors or as warnings. */
  checks?: FailedCheck[];
  /** Load: it read only a range, and so has not brought the table up to date. */
  backfill?: true;
  /** Of a source that failed as a whole: the objects that were left undone. */
  affects?: string[];
  /** A `run` step: the end of what its program printed, with secrets hidden. */
  output?: string;
  /** Verify: how source and target compare. Absent where they could not be compared. */
  comparison?: Comparison;
  /** Dry run: what would run, in order. */
  statements?: string[];
  /** Dry run: the first few rows of each kind of change, as JSON text. */
  preview?: { change: 'insert' | 'update' | 'delete'; row: string }[];
}

export interface FailedCheck {
  /** As the catalog has it: `notNull: customer_id`. */
  check: string;
  severity: 'error' | 'warning';
  /** Those that fail it; for `minRows`, those that the table has. */
  rows: number;
  /** The first of them, as `(id) = (7)`. */
  keys: string[];
}

export interface SubsetPart {
  /** Starting rows, all rows, those that refer to others, or those that were added because others refer to them. */
  why: 'filter' | 'whole' | 'down' | 'up';
  rows: number;
  /** The tables from a starting one to this one. */
  chain: string[];
  /** The last reference in that chain, as `table (fields)`. */
  reference?: string;
}

export interface Comparison {
  sourceRows: number;
  targetRows: number;
  /** In the source alone, in the target alone (but for `append`'s history), and in both with other values. */
  missing: number;
  extra: number;
  different: number;
  /** With `settled`: the rows that were left out, having changed in the source since the last load. */
  unsettled?: number;
  /** The first of them. `key` reads `(id) = (7)`, or is the whole row where there is no key. */
  differences: { kind: 'missing' | 'extra' | 'different'; key: string; fields?: string[] }[];
}

export interface RunReport {
  runId: string;
  kind:
    'extract' | 'load' | 'verify' | 'level' | 'profile' | 'publish' | 'merge' | 'populate' | 'sql' | 'run' | 'batch';
  status: Outcome | 'running';
  /** The name given with `--env`, or `default`. */
  environment: string;
  /** The target's connection name and where it points, without a password. */
  target: string;
  dryRun?: boolean;
  /** The target has no history or could not be reached, so nothing can be looked up by `runId`. */
  recorded?: false;
  /** ISO 8601. */
  startedAt: string;
  finishedAt: string | null;
  /** What stopped the run as a whole, if anything did. */
  error: string | null;
  failure?: FailureDetail;
  /** Those that have ended. A batch's objects are its steps. */
  objects: ObjectReport[];
  /** While it runs: the objects that have not ended, as of a second or so ago. */
  progress?: ObjectProgress[];
  /** The name of the batch that it is a run of, or a step of. */
  batch?: string;
  /** For a population. */
  workspace?: string;
  /** For a step: its batch's run. */
  parentRunId?: string;
  /** For a step: what a restart knows it by. */
  stepKey?: string;
  /** For a batch: the run that it continues. */
  restartOf?: string;
  /** For a batch: what `$run_date` and `$run_time` stand for. */
  runTime?: RunTime;
  /** For a run that Temporal's workers share. `server` is `address/namespace`. */
  workflow?: { id: string; server: string };
}

export interface RunTime {
  /** ISO 8601. */
  at: string;
  timezone: string;
}

export interface ObjectProgress {
  name: string;
  phase: 'waiting' | 'reading' | 'merging' | 'comparing';
  rows: number;
  estimatedRows: number | null;
}

export interface RowsReport {
  columns: { name: string; type: string }[];
  /** Each value as text. A long one is cut, and ends in an ellipsis. */
  rows: (string | null)[][];
  /** Whether rows follow this page. */
  more: boolean;
  environment: string;
  target: string;
}

export type JobEvent =
  /** `objects` names what the run is about to work on. */
  | { type: 'run.started'; runId: string; environment: string; target: string; objects: string[]; batch?: string }
  | ({ type: 'object.progress' } & ObjectProgress)
  | { type: 'object.finished'; report: ObjectReport }
  /** Comes once the run is recorded. */
  | { type: 'run.finished'; report: RunReport }
  /** From the `watch` job, when the target has changed and each second while it has runs going. */
  | { type: 'target.seen'; changed: boolean; running: RunReport[] }
  /** `failed` marks a problem that the scheduler outlives, and `warning` one that fails nothing. */
  | { type: 'notice'; message: string; failed?: boolean; warning?: boolean; failure?: FailureDetail };
