import type { Source } from '../../../db/common/source';
import type { LoadMethod, ObjectReport } from '../../../protocol/runs';
import type { Gone } from '../../read/changes/read-changes';
import type { LoadPlan } from '../../read/plan';
import type { RejectedRows } from '../../read/rejected-rows';
import type { LastLoad, LateColumn, LoadedColumn } from '../../state/tables';
import type { Column } from '../../target/columns';
import type { TargetTable } from '../../target/inspect-table';
import type { Script } from '../../target/script';
import type { Alterations } from '../table/structure';

const PREVIEW_ROWS = 5;

/** What each way of merging works with, once the rows are staged and the table has its columns. */
export interface Merge {
  script: Script;
  plan: LoadPlan;
  /** Absent where the table is always new. */
  source?: Pick<Source, 'structures'>;
  /** The staged rows: a table or a bracketed query, with the target's types. */
  rows: string;
  /** The loaded columns with the target's types, and with the types that they arrive in. */
  columns: Column[];
  incoming: Column[];
  /** The table as it was before this load. */
  table: TargetTable;
  altered: Alterations;
  last: LastLoad | null;
  /** The saved state is not to be trusted. */
  stale: boolean;
  /** The read showed that the source's rows were all replaced since the last load. */
  replaced: boolean;
  gone?: Gone;
  method: LoadMethod;
  /** Of a set of files: which it has now. */
  cursor?: string;
  rejects: RejectedRows;
  /** Where counts, warnings and a dry run's preview go. */
  report: ObjectReport;
}

/** In a dry run, adds the first few rows of `query` to the report. Values stay text, so that no number is rounded. */
export async function preview(
  { script, plan, report }: Pick<Merge, 'script' | 'plan' | 'report'>,
  change: 'insert' | 'update' | 'delete',
  query: string,
): Promise<void> {
  if (!plan.dryRun) return;
  const { rows } = await script.session.query<{ shown: string }>(
    `select to_json(tidemark_row.*) as shown from (${query} limit ${PREVIEW_ROWS}) as tidemark_row`,
  );
  report.preview = [...(report.preview ?? []), ...rows.map(({ shown }) => ({ change, row: shown }))];
}

/** One way to take staged rows into a table. */
export interface WriteStrategy {
  /** The columns that it keeps beside the source's and `_loaded_at`. */
  ownColumns(plan: LoadPlan): Column[];
  /** Whether a new table's rows are just those that were read, so that they need no stage. */
  keepsRowsAsRead(plan: LoadPlan): boolean;
  /** Counts what it changes in the report. */
  write(merge: Merge): Promise<WriteResult>;
  /** Adds the indexes and views that the table lacks. An index is built after the rows are in, which is much faster. */
  finish(written: Pick<Merge, 'script' | 'plan' | 'table' | 'columns'>): Promise<void>;
}

export interface WriteResult extends Pick<LastLoad, 'versionedAt'> {
  /** The columns that older rows have no value for. */
  since?: Map<string, LoadedColumn['since']>;
  /** The columns that this load has left out of most rows' hashes. */
  late?: Map<string, LateColumn>;
  /** How many more present rows the table has, where they have a key. */
  growth?: number;
  /** A table or a bracketed query with at least the rows that were written. Absent where that can be any. */
  written?: string;
}
