/** What the command line and the editor ask of the engine, and what it answers. Answers are also the `--json` output. */
import type { AdviceRequests, AdviceResults } from './advice';
import type { FailureDetail } from './failure';
import type { LevelRequests, LevelResults } from './levels';
import type { OperationRequests, OperationResults } from './operations';
import type { ReplicationRequests, ReplicationResults } from './replications';
import type { JobEvent, RowsReport, RunReport } from './runs';
import type { WorkspaceRequests, WorkspaceResults } from './workspaces';

export interface JobRequests
  extends AdviceRequests, LevelRequests, OperationRequests, ReplicationRequests, WorkspaceRequests {
  /** Creates a catalog in the job's folder. */
  init: { sample: boolean };
  check: Record<string, never>;
  /** With `check` it writes nothing, and a source that has drifted fails. */
  extract: { sources: string[]; check?: boolean };
  load: LoadRequest;
  /** `settled` leaves out the rows that have changed in the source since the last load. */
  verify: { selectors: string[]; parameters?: LoadRequest['parameters']; settled?: boolean };
  /** `object` is a selector. Newest first; `limit` defaults to 100. Raw texts are cut to `characters`. */
  rejects: { object?: string; runId?: string; offset?: number; limit?: number; characters?: number };
  /** A later value needs `yes`. A `dryRun` of `set` changes nothing, and needs none. */
  watermark: { object: string; set?: string; reset?: boolean; yes?: boolean; dryRun?: boolean };
  runs: RunsRequest;
  /** Sends `target.seen` until it is stopped. Records that arrive in `stagingSchemas` count as a change. */
  watch: { stagingSchemas: string[] };
  /** `connection` defaults to the target. All rows are counted, and the report has the first `limit`. */
  query: { connection?: string; sql: string; limit?: number };
  /** `object` is a selector for one object. */
  rows: { object: string; from: 'source' | 'target'; offset: number; limit: number };
  /** Needs no catalog file. */
  testConnection: { name: string; text: string };
  /** The objects of a connection, or the tables of a staging schema in the target. */
  browse: { connection: string } | { staging: string };
}

export interface JobResults
  extends AdviceResults, LevelResults, OperationResults, ReplicationResults, WorkspaceResults {
  init: { folder: string; files: string[] };
  check: { diagnostics: ReportedDiagnostic[] };
  extract: RunReport;
  load: RunReport;
  verify: RunReport;
  rejects: RejectsReport;
  watermark: WatermarkReport;
  /** Newest first; only the one asked for when the request names a run. */
  runs: { runs: RunReport[]; page?: RunsPage };
  watch: Record<string, never>;
  query: QueryReport;
  rows: RowsReport;
  testConnection: { place: string; objects: number };
  /** A `key` names the object in a catalog file. */
  browse: { objects: { key: string; label: string; estimatedRows?: number }[] };
}

export type JobKind = keyof JobRequests;

export interface LoadRequest {
  selectors: string[];
  group?: string;
  /** The full names of objects to leave out, which a restart has no need to repeat. */
  except?: string[];
  full?: boolean;
  /** A backfill: only the rows whose watermark is at or after `from`, and before `to`. */
  from?: string;
  to?: string;
  allowDeletes?: boolean;
  parameters?: Record<string, string | string[]>;
  jobs?: number;
  dryRun?: boolean;
  /** Drops the columns of disabled fields, if `yes` confirms it. */
  purgeDisabled?: boolean;
  /** Also confirms the loss of a table's history. */
  yes?: boolean;
}

export interface RunsRequest {
  runId?: string;
  /** A selector for objects or replicated tables, or a batch's name. */
  object?: string;
  status?: RunReport['status'];
  /** A duration before now, a date or a date-time. */
  since?: string;
  kind?: RunReport['kind'];
  /** A part of the name of an object, a batch or a workspace, in any case. */
  search?: string;
  /** Asks for a page, of a list in which those that are running come first. */
  offset?: number;
  limit?: number;
}

export interface RunsPage {
  /** The runs that match, on all pages. */
  total: number;
  /** Another process has the embedded target open, so only the latest runs could be looked at. */
  partial: boolean;
  /** The id of each batch's latest run, which alone can be restarted. */
  latestOfBatches: string[];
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

/** Takes the lists that can be too long to hold, a part at a time. The job's result then has them empty. */
export interface ResultSink {
  rows?(part: Pick<QueryReport, 'columns' | 'rows'>): Promise<void>;
  rejects?(part: StoredReject[]): Promise<void>;
}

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
  | { type: 'failure'; message: string; failure?: FailureDetail };
