import { createHash } from 'node:crypto';
import type { Session } from '../../db/common/session';
import type { RejectedRow } from '../../db/common/source';
import type { StoredReject } from '../../protocol/jobs';
import { isoTime, storable } from '../target/sql';
import type { HeldFields } from './held-fields';

/** The columns that `storeRejects` takes, in order. */
const REJECT_COLUMNS = ['run_id', 'object', 'kind', 'position', 'field', 'reason', 'raw', 'held'];

export interface RejectQuery {
  objects?: string[];
  runId?: string;
  offset: number;
  limit: number;
}

export interface RejectPage {
  /** `held` is null for a replication's, and for those that an earlier version stored. */
  rejects: (StoredReject & { held: HeldFields | null })[];
  total: number;
}

export async function storeRejects(session: Session, data: AsyncIterable<Buffer>): Promise<void> {
  await session.copyIn({ table: '_tidemark.rejects', columns: REJECT_COLUMNS, format: 'text' }, data);
}

/** The latest load's come first, each load's in the order in which they were read. */
export async function readRejects(session: Session, query: RejectQuery): Promise<RejectPage> {
  const chosen = `_tidemark.rejects
    where ($1::jsonb is null or object in (select jsonb_array_elements_text($1))) and ($2::text is null or run_id = $2)`;
  const { rows } = await session.query<{ page: string }>(
    `select json_build_object('total', (select count(*) from ${chosen}), 'rejects', array(
       select json_build_object('runId', run_id, 'object', object, 'kind', kind, 'position', position, 'field', field,
         'reason', reason, 'raw', raw, 'held', held::json, 'rejectedAt', ${isoTime('rejected_at')})
       from ${chosen} order by rejected_at desc, id offset $3 limit $4)) as page`,
    [query.objects ? JSON.stringify(query.objects) : null, query.runId ?? null, `${query.offset}`, `${query.limit}`],
  );
  return JSON.parse(rows[0]?.page ?? '') as RejectPage;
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
