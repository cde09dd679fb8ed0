import type { PopulationSettings } from '../../../catalog/model/workspace';
import type { CopyFormat } from '../../../db/common/session';
import type { RejectedRow } from '../../../db/common/source';
import { rowCounter } from '../../../db/postgres/common/row-counter';
import type { ObjectReport } from '../../../protocol/runs';
import { heldBy, type LoadPlan } from '../../read/plan';
import { readInto, type RowConsumer } from '../../read/read-into';
import type { RejectedRows } from '../../read/rejected-rows';
import { incomingColumns } from '../../read/type-overrides';
import type { Progress } from '../../runtime/run';
import type { Column } from '../../target/columns';
import type { Script } from '../../target/script';
import { insertRows } from './insert-rows';
import type { RowReader } from './loaded-copies';
import type { Feed } from './plan-feeds';
import { streamRows } from './stream-rows';
import type { SandboxTable } from './structure/sandbox';

export interface FeedCopy {
  feed: Feed;
  source: RowReader;
  script: Script;
  settings: PopulationSettings;
  report: ObjectReport;
  rejects: RejectedRows;
  progress: Progress;
  /** Throws once the table has more rejects than its threshold. */
  checkThreshold(): void;
}

/** Writes the feed's rows into its table. */
export async function copyFeed(job: FeedCopy, table: SandboxTable, streams: boolean): Promise<void> {
  const { script, settings, report, rejects, progress } = job;
  const plan = await convertingTo(script, job.feed.plan, table.columns);
  rejects.noteFields(heldBy(plan));
  const reject = (row: RejectedRow): void => {
    rejects.add(row);
    job.checkThreshold();
  };
  const insertion = {
    session: script.session,
    table: plan.table,
    columns: plan.columns.map(({ name }) => name),
    key: plan.key,
    sizes: settings,
    reject,
    onProgress(inserted: number): void {
      job.checkThreshold();
      progress('reading', inserted);
    },
  };
  // Only text can be cut into batches cheaply, and shown in a reject.
  report.inserted = await (streams
    ? withRows(job, plan, script.session.copyFormat, (rows) => streamRows(insertion, rows, table.isFresh))
    : withRows(job, plan, 'text', ({ data }) => insertRows(insertion, data)));
}

/** For a dry run: the rows are read and filtered, and written nowhere. */
export async function countFeed(job: FeedCopy): Promise<void> {
  job.report.inserted = await withRows(job, job.feed.plan, 'text', async ({ data }) => {
    const counter = rowCounter('text');
    for await (const chunk of data) counter.add(chunk);
    return counter.rows;
  });
}

/** COPY would round a value to fit a column of another type. As a conversion, such a row is rejected instead. */
async function convertingTo(script: Script, plan: LoadPlan, stored: Column[]): Promise<LoadPlan> {
  const incoming = await incomingColumns(script, plan);
  const types = new Map(stored.map(({ name, type }) => [name, type]));
  const columns = plan.columns.flatMap((column, index) => {
    const [type, asked] = [types.get(column.name), incoming[index]?.type];
    // The sandbox computes a generated column itself.
    if (type === undefined || asked === undefined) return [];
    return type === asked ? column : { ...column, override: type };
  });
  return { ...plan, columns };
}

async function withRows(
  { feed, source, script, report, rejects, progress }: FeedCopy,
  plan: LoadPlan,
  format: CopyFormat,
  consume: RowConsumer['consume'],
): Promise<number> {
  const read = await readInto(
    { source, script, plan, rejects, progress, hints: feed.hints.source },
    { format, consume },
  );
  report.warnings.push(...read.warnings);
  return read.rows;
}
