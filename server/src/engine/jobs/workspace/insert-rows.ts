import { Readable } from 'node:stream';
import { readValue } from '../../../db/common/copy-text';
import { DatabaseFailure } from '../../../db/common/database-failure';
import type { CopyDestination, Session } from '../../../db/common/session';
import type { RejectedRow } from '../../../db/common/source';
import { NEWLINE } from '../../../db/postgres/common/row-counter';
import { quoteName } from '../../../sql/quote';
import { RowBatch, RowFeed, type FeedSizes } from './row-feed';

/** The states that one row can cause: a value, a constraint, a trigger's exception, an index entry that is too long. */
const ROW_ERROR = /^(22|23|P0001|P0004|54000)/;

const TOO_LONG = '54000';

export interface Insertion {
  session: Session;
  /** Quoted and qualified. */
  table: string;
  columns: string[];
  /** The columns that identify a row in a reject. */
  key: string[];
  sizes: FeedSizes;
  /** Throws if that was one too many. */
  reject(row: RejectedRow): void;
  /** Takes the indexes out of the way that may be too small for a value. Answers whether there were any. */
  dropLongIndexes(): Promise<boolean>;
  /** Called now and then with the rows so far. Throws if the source has rejected too many. */
  onProgress(inserted: number): void;
}

/** Copies rows of COPY text into the table, a batch to a savepoint. Answers with the number that went in. */
export async function insertRows(job: Insertion, data: AsyncIterable<Buffer>): Promise<number> {
  const feed = new RowFeed(data, job.sizes);
  let inserted = 0;
  try {
    while (await feed.hasMore()) {
      const batch = new RowBatch(feed);
      const outcome = await attempt(job, batch.stream());
      inserted += typeof outcome === 'number' ? outcome : await bisect(job, await batch.whole(), outcome);
      job.onProgress(inserted);
    }
    return inserted;
  } finally {
    feed.close();
  }
}

/** Halves refused rows until each bad one stands alone, which takes about twice the logarithm of their number. */
async function bisect(job: Insertion, rows: Buffer, refusal: DatabaseFailure): Promise<number> {
  if (refusal.code === TOO_LONG && (await job.dropLongIndexes())) {
    const outcome = await attempt(job, Readable.from([rows]));
    return typeof outcome === 'number' ? outcome : bisect(job, rows, outcome);
  }
  const middle = middleOf(rows);
  if (middle === 0) {
    job.reject(rejectedRow(job, rows, refusal));
    return 0;
  }
  let inserted = 0;
  for (const half of [rows.subarray(0, middle), rows.subarray(middle)]) {
    const outcome = await attempt(job, Readable.from([half]));
    inserted += typeof outcome === 'number' ? outcome : await bisect(job, half, outcome);
  }
  return inserted;
}

/** The start of a row near the middle; zero when there is only one row. */
function middleOf(rows: Buffer): number {
  const after = rows.indexOf(NEWLINE, rows.length >> 1) + 1;
  if (after < rows.length) return after;
  return rows.subarray(0, -1).lastIndexOf(NEWLINE) + 1;
}

async function attempt(job: Insertion, data: AsyncIterable<Buffer>): Promise<number | DatabaseFailure> {
  const { session, table, columns } = job;
  await session.query('savepoint batch');
  const outcome = await copyOrRefusal(session, { table, columns: columns.map(quoteName), format: 'text' }, data);
  if (outcome instanceof DatabaseFailure) await session.query('rollback to batch');
  await session.query('release batch');
  return outcome;
}

/** Answers with the rows copied, or with the sandbox's error if a row can cause it or its state is `alsoRefusal`. */
export async function copyOrRefusal(
  session: Session,
  destination: CopyDestination,
  data: AsyncIterable<Buffer>,
  alsoRefusal?: RegExp,
): Promise<number | DatabaseFailure> {
  let readFailed = false;
  async function* watched(): AsyncGenerator<Buffer> {
    try {
      yield* data;
    } catch (error) {
      readFailed = true;
      throw error;
    }
  }
  try {
    return await session.copyIn(destination, watched());
  } catch (error) {
    if (readFailed || !(error instanceof DatabaseFailure)) throw error;
    if ([ROW_ERROR, alsoRefusal].some((states) => states?.test(error.code ?? ''))) return error;
    throw error;
  }
}

function rejectedRow({ columns, key }: Insertion, line: Buffer, refusal: DatabaseFailure): RejectedRow {
  const values = line.subarray(0, -1).toString().split('\t').map(readValue);
  const row = new Map(columns.map((name, index) => [name, values[index] ?? null]));
  const keyValues = key.map((name) => row.get(name) ?? 'NULL');
  return {
    kind: 'ugly',
    position: key.length > 0 ? `(${key.join(', ')}) = (${keyValues.join(', ')})` : 'a row with no key',
    reason: refusal.message,
    raw: JSON.stringify(Object.fromEntries(row)),
  };
}
