import { createHash } from 'node:crypto';
import type { Session } from '../../db/session';
import type { RejectedRow } from '../../db/source';
import { storable } from './storable';

const MOST_REMEMBERED = 200_000;

/** Tells the rejected rows that an earlier load of the object met as they are now, and allowed. */
export async function acceptedRejects(session: Session, object: string): Promise<(row: RejectedRow) => boolean> {
  const { rows } = await session.query(
    `select distinct left(encode(sha256(convert_to(r.raw, 'UTF8')), 'hex'), 16) as digest
     from _tidemark.rejects r join _tidemark.run_objects o on o.run_id = r.run_id and o.name = r.object
     where r.object = $1 and o.status = 'succeeded' limit ${MOST_REMEMBERED}`,
    [object],
  );
  const digests = new Set(rows.map(({ digest }) => digest));
  return ({ raw }) => digests.has(createHash('sha256').update(storable(raw)).digest('hex').slice(0, 16));
}
