import type { PopulationSettings } from '../../catalog/workspace';
import { rowCounter } from '../../db/pgsql/row-counter';
import type { CopyFormat } from '../../db/session';
import type { RejectedRow } from '../../db/source';
import type { ObjectReport } from '../../protocol/jobs';
import { heldBy } from '../drift/held-fields';
import type { Column } from '../load/columns';
import { incomingColumns } from '../load/overrides';
import type { LoadPlan } from '../load/plan';
import type { RejectedRows } from '../load/rejected-rows';
import type { Script } from '../load/script';
import { createStage, isSifted, STAGE, stagedRows } from '../load/stage';
import { storableIn } from '../load/target-encoding';
import { readRequest, transfer, type Transfer } from '../load/transfer';
import type { Progress } from '../progress';
import { insertRows } from './insert-rows';
import type { RowReader } from './loaded-copies';
import type { Feed } from './plan-feeds';
import { withSpooledRows } from './spooled-rows';
import { streamRows, type Rows } from './stream-rows';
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

/** For a dry run: the rows are read and sifted, and written nowhere. */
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

/** The rows come straight from the source, unless the sandbox has to convert or filter them first. */
async function withRows(
  { feed, source, script, report, rejects, progress }: FeedCopy,
  plan: LoadPlan,
  format: CopyFormat,
  consume: (rows: Rows) => Promise<number>,
): Promise<number> {
  const incoming = await incomingColumns(script, plan);
  const job: Transfer = { source, script, plan, incoming, rejects, progress, hints: feed.hints.source };
  if (!isSifted(plan)) {
    progress('reading', 0);
    return storableIn(script.session, source).read({ ...readRequest(job), format }, async (reading) => {
      const rows = await consume(reading);
      report.warnings.push(...reading.warnings);
      return rows;
    });
  }
  await createStage(script, plan);
  report.warnings.push(...(await transfer(job, STAGE)).warnings);
  const select = `select * from ${stagedRows(plan, incoming, incoming)} as staged`;
  const rows = await withSpooledRows(
    (write) => script.session.copyOut(select, 'format text', write),
    (data, count) => consume({ format: 'text', data, rowsSoFar: () => count }),
  );
  await script.run(`drop table ${STAGE}`);
  return rows;
}
