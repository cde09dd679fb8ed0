import type { Source } from '../../../db/source';
import type { ObjectReport } from '../../../protocol/jobs';
import type { LastLoad } from '../../state/tables';
import type { Column } from '../columns';
import type { LoadPlan } from '../plan';
import type { RejectedRows } from '../rejected-rows';
import type { Script } from '../script';
import type { Alterations } from '../structure';
import type { TargetTable } from '../target-table';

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
