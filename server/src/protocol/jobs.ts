/** What the command line and the editor ask of the engine, and what it answers. Answers are also the `--json` output. */
import type { OptionChoices } from './failure';
import type { LevelRequests, LevelResults } from './levels';
import type { ReplicationRequests, ReplicationResults } from './replications';
import type { WorkspaceRequests, WorkspaceResults } from './workspaces';

export interface JobRequests extends LevelRequests, ReplicationRequests, WorkspaceRequests {
  /** Creates a catalog in the job's folder. */
  init: { sample: boolean };
  check: Record<string, never>;
  extract: { sources: string[] };
  load: LoadRequest;
  verify: { selectors: string[]; parameters?: LoadRequest['parameters'] };
  /** `object` is a selector. Newest first; `limit` defaults to 100. */
  rejects: { object?: string; runId?: string; offset?: number; limit?: number };
  /** A later value needs `yes`. A `dryRun` of `set` changes nothing, and needs none. */
  watermark: { object: string; set?: string; reset?: boolean; yes?: boolean; dryRun?: boolean };
  runs: { runId?: string };
  /** `connection` defaults to the target. */
  query: { connection?: string; sql: string };
  /** `object` is a selector for one object. */
  rows: { object: string; from: 'source' | 'target'; offset: number; limit: number };
  /** Needs no catalog file. */
  testConnection: { name: string; text: string };
}

export interface JobResults extends LevelResults, ReplicationResults, WorkspaceResults {
  init: { folder: string; files: string[] };
  check: { diagnostics: ReportedDiagnostic[] };
  extract: RunReport;
  load: RunReport;
  verify: RunReport;
  rejects: RejectsReport;
  watermark: WatermarkReport;
  /** Newest first; only the one asked for when the request names a run. */
  runs: { runs: RunReport[] };
  query: QueryReport;
  rows: RowsReport;
  testConnection: { place: string; objects: number };
}

export type JobKind = keyof JobRequests;

export interface LoadRequest {
  selectors: string[];
  group?: string;
  /** The full names of objects to leave out, which a restart has no need to repeat. */
  except?: string[];
  full?: boolean;
  allowDeletes?: boolean;
  parameters?: Record<string, string | string[]>;
  jobs?: number;
  dryRun?: boolean;
  /** Drops the columns of disabled fields, if `yes` confirms it. */
  purgeDisabled?: boolean;
  yes?: boolean;
}

export interface ReportedDiagnostic {
  /** Relative to the catalog's folder. */
  file: string;
  line: number;
  column: number;
  severity: 'error' | 'warning' | 'hint';
  code: string;
  message: string;
}

export type Outcome = 'succeeded' | 'failed' | 'skipped' | 'aborted';

export interface RowCounts {
  read: number;
  inserted: number;
  updated: number;
  deleted: number;
  rejected: number;
}

export interface ObjectReport extends RowCounts {
  /** `source.schema.object`; the source's name alone when the source as a whole is meant. */
  name: string;
  status: Outcome;
  error: string | null;
  warnings: string[];
  /** The settings that could mend the error. */
  choices?: OptionChoices;
  /** The target table, as `schema.table`. */
  table?: string;
  seconds?: number;
  /** Populate: the condition that chose its rows. */
  filter?: string;
  /** A batch's step: its own run, once that has started. */
  runId?: string;
  /** Load: what the object's level had it bring. */
  loadType?: 'data' | 'statistics' | 'metadata';
  /** Extract: one sentence for each difference from the metadata file. */
  changes?: string[];
  /** Verify: how source and target compare. Absent where they could not be compared. */
  comparison?: Comparison;
  /** Dry run: what would run, in order. */
  statements?: string[];
  /** Dry run: the first few rows of each kind of change, as JSON text. */
  preview?: { change: 'insert' | 'update' | 'delete'; row: string }[];
}

export interface Comparison {
  sourceRows: number;
  targetRows: number;
  /** In the source alone, in the target alone (but for `append`'s history), and in both with other values. */
  missing: number;
  extra: number;
  different: number;
  /** The first of them. `key` reads `(id) = (7)`, or is the whole row where there is no key. */
  differences: { kind: 'missing' | 'extra' | 'different'; key: string; fields?: string[] }[];
}

export interface StoredReject {
  runId: string;
  /** The full name of the object. */
  object: string;
  kind: 'bad' | 'ugly';
  position: string;
  field: string | null;
  reason: string;
  raw: string;
  /** ISO 8601. */
  rejectedAt: string;
}

export interface RejectsReport {
  rejects: StoredReject[];
  /** How many there are in all, on every page. */
  total: number;
  environment: string;
  target: string;
}

export interface RunReport {
  runId: string;
  kind: 'extract' | 'load' | 'verify' | 'level' | 'profile' | 'publish' | 'merge' | 'populate' | 'batch';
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
  /** Those that have ended. A batch's objects are its steps. */
  objects: ObjectReport[];
  /** While it runs: the objects that have not ended, as of a second or so ago. */
  progress?: ObjectProgress[];
  /** The name of the batch that it is a run of, or a step of. */
  batch?: string;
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

export interface WatermarkReport {
  name: string;
  field: string;
  /** Where the next incremental load starts, before any lookback; null when it reads everything. */
  watermark: string | null;
  /** The newest value loaded, which the watermark trails by the age of the source's oldest open transaction. */
  newest: string | null;
  /** After a move to a later value: how many rows of the source no load will read. */
  passedOver?: number;
  environment: string;
  target: string;
}

export interface QueryReport {
  columns: string[];
  /** Each value as the database prints it. */
  rows: (string | null)[][];
  /** Rows returned, or rows changed by a statement that returns none. */
  rowCount: number;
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
  | { type: 'run'; runId: string; environment: string; target: string; objects: string[] }
  | ({ type: 'progress' } & ObjectProgress)
  | { type: 'object'; report: ObjectReport }
  /** The scheduler finished one of its runs. */
  | { type: 'ran'; report: RunReport }
  /** `failed` marks a problem that the scheduler outlives. */
  | { type: 'notice'; message: string; failed?: boolean };

/** Where a job runs. */
export interface JobScope {
  /** The catalog's folder, absolute. */
  folder: string;
  environment?: string;
  /** Values for `${NAME}` that neither the process environment nor a `.env` file gives. */
  secrets?: Record<string, string>;
}

/** From the editor to a forked engine process. */
export type ToJob =
  | { [K in JobKind]: { type: 'start'; kind: K; request: JobRequests[K]; scope: JobScope } }[JobKind]
  | { type: 'cancel' };

/** From a forked engine process to the editor. `result` or `failure` is its last message. */
export type FromJob =
  | { type: 'event'; event: JobEvent }
  | { type: 'result'; result: JobResults[JobKind] }
  | { type: 'failure'; message: string };
