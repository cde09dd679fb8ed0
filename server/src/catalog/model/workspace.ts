import type { Hint } from '../../db/common/hints';
import type { JobRequests } from '../../protocol/jobs';
import type { WrittenMask } from './masks';

export type WriteMode = 'overwrite' | 'append';

export interface TableFilter {
  /** In the dialect of each table that it applies to. */
  filter?: string;
  /** Names or globs. */
  tables: string[];
  percent?: number;
  limit?: number;
}

/** For every schema, or by target schema. */
export type Prescript = string | Record<string, string>;

/** What a workspace, a template or a single run can set. */
export interface PopulationSettings {
  readFrom: 'source' | 'target';
  writeMode: WriteMode;
  scope: 'all' | 'selective';
  globalFilter: string[];
  unfiltered: 'copy' | 'skip';
  tableFilters: TableFilter[];
  subset: boolean;
  whole: string[];
  /** By `table.field`, either of which can be a glob. */
  masks: Map<string, WrittenMask>;
  /** By lower-case name, still with their `${NAME}` references. */
  parameters: Map<string, string | string[]>;
  hints: { tables: string[]; source?: Hint; target?: Hint }[];
  prescripts: { source?: Prescript; target?: Prescript };
  fetchSize: number;
  batchCommitSize: number;
  /** `Infinity` for `unlimited`. */
  rejectionThreshold: number;
}

/** A workspace, with its template laid over it. */
export interface Workspace {
  name: string;
  purpose?: string;
  /** Absent for the target. */
  connection?: string;
  template?: string;
  /** Target schema, then source, then names or globs. */
  schemas: Map<string, Map<string, string[]>>;
  settings: PopulationSettings;
}

export interface Batch {
  name: string;
  /** A cron expression or one ISO date-time; absent for a batch that runs on demand. */
  schedule?: string;
  timezone: string;
  /** In seconds. */
  freshness?: number;
  steps: BatchStep[];
}

/** A command with its request, as the command line would make it. */
export type BatchStep = { continueOnError: boolean; label: string } & {
  [K in StepKind]: { kind: K; request: StepRequests[K] };
}[StepKind];

export type JobStepKind = 'extract' | 'load' | 'verify' | 'merge' | 'populate' | 'publish';
export type StepKind = keyof StepRequests;
/** The key that says what a step does. */
export type StepCommand = StepKind | 'sqlFile';

export interface StepRequests extends Pick<JobRequests, JobStepKind> {
  /** `connection` defaults to the target. */
  sql: { text?: string; file?: string; connection?: string; parameters?: Record<string, string | string[]> };
  run: { command: string[]; env?: Record<string, string> };
}

export function isDryRun({ request }: BatchStep): boolean {
  return 'dryRun' in request && request.dryRun === true;
}

export function choosesRows({ filter, percent, limit }: Partial<TableFilter>): boolean {
  return (filter ?? percent ?? limit) !== undefined;
}
