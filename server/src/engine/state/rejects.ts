import { createHash } from 'node:crypto';
import type { Session } from '../../db/common/session';
import type { RejectedRow } from '../../db/common/source';
import type { StoredReject } from '../../protocol/jobs';
import { quoteText } from '../../sql/quote';
import { eachRows } from '../target/each-rows';
import { isoTime, storable } from '../target/sql';
import type { HeldFields } from './held-fields';

/** The columns that `storeRejects` takes, in order. */
const REJECT_COLUMNS = ['run_id', 'object', 'kind', 'position', 'field', 'reason', 'raw', 'held'];

export interface RejectQuery {
  objects?: string[];
  runId?: string;
  offset: number;
  limit: number;
  /** How much of each raw text is read. */
  characters?: number;
}

/** `held` is null for a replication's, and for those that an earlier version stored. */
export type ListedReject = StoredReject & { held: HeldFields | null };

export async function storeRejects(session: Session, data: AsyncIterable<Buffer>): Promise<void> {
  await session.copyIn({ table: '_tidemark.rejects', columns: REJECT_COLUMNS, format: 'text' }, data);
}

/**
 * Hands over a few at a time, and answers with how many there are on all pages. The latest load's come first, each
 * load's in the order in which they were read.
 */
export async function readRejects(
  session: Session,
  { objects, runId, offset, limit, characters }: RejectQuery,
  take: (rejects: ListedReject[]) => Promise<void>,
): Promise<number> {
  const whole = (count: number): string => quoteText(String(count));
  const ofObjects = objects ? `object = any (array[${objects.map(quoteText).join(', ')}]::text[])` : 'true';
  const chosen = `_tidemark.rejects where ${ofObjects} and ${runId === undefined ? 'true' : `run_id = ${quoteText(runId)}`}`;
  const raw = characters === undefined ? 'raw' : `left(raw, ${whole(characters)})`;
  // One statement, so that the count is of the same moment. It has a row of its own.
  const select = `select (select count(*) from ${chosen})::text union all
    select json_build_object('runId', run_id, 'object', object, 'kind', kind, 'position', position, 'field', field,
      'reason', reason, 'raw', ${raw}, 'held', held::json, 'rejectedAt', ${isoTime('rejected_at')})::text
    from (select * from ${chosen} order by rejected_at desc, id offset ${whole(offset)} limit ${whole(limit)}) page`;
  let total = 0;
  await eachRows(session, select, (rows) => {
    const items = rows.map(([item]) => JSON.parse(item ?? '') as ListedReject | number);
    total = items.find((item) => typeof item === 'number') ?? total;
    return take(items.filter((item) => typeof item !== 'number'));
  });
  return total;
}

/** An object's rejects that hold the same fields. */
export interface RejectGroup {
  held: HeldFields | null;
  /** `held`, as it is stored. */
  text: string | null;
  count: number;
}

export async function groupRejects(session: Session, object: string): Promise<RejectGroup[]> {
  const { rows } = await session.query('select held, count(*) from _tidemark.rejects where object = $1 group by held', [
    object,
  ]);
  return rows.map(({ held: text = null, count }) => ({
    held: JSON.parse(text ?? 'null') as HeldFields | null,
    text,
    count: Number(count),
  }));
}

export async function removeRejects(session: Session, object: string, { text }: RejectGroup): Promise<void> {
  await session.query('delete from _tidemark.rejects where object = $1 and held is not distinct from $2', [
    object,
    text,
  ]);
}

/** Stands for a reject once `historyRetention` has removed it. */
export const REJECT_DIGEST = `left(encode(sha256(convert_to(raw, 'UTF8')), 'hex'), 16)`;

const MOST_REMEMBERED = 200_000;

/** Tells the rejected rows that an earlier load of the object met as they are now, and allowed. */
export async function acceptedRejects(session: Session, object: string): Promise<(row: RejectedRow) => boolean> {
  const { rows } = await session.query(
    `select ${REJECT_DIGEST} as digest
     from _tidemark.rejects r join _tidemark.run_objects o on o.run_id = r.run_id and o.name = r.object
     where r.object = $1 and o.status = 'succeeded'
     union select digest from _tidemark.expired_rejects where object = $1 limit ${MOST_REMEMBERED}`,
    [object],
  );
  const digests = new Set(rows.map(({ digest }) => digest));
  return ({ raw }) => digests.has(createHash('sha256').update(storable(raw)).digest('hex').slice(0, 16));
}
