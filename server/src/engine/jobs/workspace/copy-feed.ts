import { Readable } from 'node:stream';
import { sourceColumn } from '../../../catalog/model/target-names';
import type { Selection } from './subset/selections';
import { hides } from '../../../catalog/model/masks';
import type { PopulationSettings } from '../../../catalog/model/workspace';
import { cutText } from '../../../common/cut-text';
import { readCopyText, wholeRows } from '../../../db/common/copy-text';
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
import { dropLongIndexes, type SandboxTable } from './structure/sandbox';
import type { SubsetRead } from './subset/subset';

const SHOWN_ROWS = 3;
const SHOWN_CHARACTERS = 60;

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
  /** Of a subset. */
  reads?: SubsetRead[];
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
    dropLongIndexes: () => dropLongIndexes(script, table),
    onProgress(inserted: number): void {
      job.checkThreshold();
      progress('reading', report.inserted + inserted);
    },
  };
  // Only text can be cut into batches cheaply, and shown in a reject.
  await (streams
    ? withRows(job, plan, script.session.copyFormat, (rows) => streamRows(insertion, rows, table.isFresh))
    : withRows(job, plan, 'text', ({ data }) => insertRows(insertion, data)));
}

/** For a dry run: the rows are read, filtered and masked, and written nowhere. */
export async function countFeed(job: FeedCopy): Promise<void> {
  const { plan, object } = job.feed;
  const first: Buffer[] = [];
  await withRows(job, plan, 'text', async ({ data }) => {
    const counter = rowCounter('text');
    for await (const chunk of wholeRows(data)) {
      if (job.report.inserted + counter.rows < SHOWN_ROWS) first.push(chunk);
      counter.add(chunk);
    }
    return counter.rows;
  });
  const rows = (await readCopyText(Readable.from(first))).slice(0, SHOWN_ROWS);
  const masked = object.fields.flatMap(({ metadata: { name }, mask }) => {
    const at = plan.columns.findIndex((column) => column.name === sourceColumn(name));
    const values = rows.map((row) => row[at] ?? null).map((value) => value && cutText(value, SHOWN_CHARACTERS));
    return hides(mask) && at >= 0 ? { field: name, mask: mask.kind, values } : [];
  });
  if (masked.length > 0) job.report.masked = masked;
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

/** Counts the rows that `consume` keeps as inserted. */
async function withRows(
  job: FeedCopy,
  plan: LoadPlan,
  format: CopyFormat,
  consume: RowConsumer['consume'],
): Promise<void> {
  const { feed, source, script, report, rejects, progress, reads } = job;
  const take = async ({ condition, keys }: Selection): Promise<number> => {
    const read = { source, script, plan: { ...plan, condition }, keys, rejects, progress, hints: feed.hints.source };
    const { rows, warnings } = await readInto(read, { format, consume });
    report.warnings.push(...warnings.filter((warning) => !report.warnings.includes(warning)));
    report.inserted += rows;
    return rows;
  };
  if (!reads) return void (await take(plan));
  report.subset = [];
  for (const { part, selections } of reads) {
    let rows = 0;
    for await (const selection of selections) rows += await take(selection);
    report.subset.push({ ...part, rows });
  }
}
