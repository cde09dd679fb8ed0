import type { Session } from '../../db/session';
import type { RejectsReport } from '../../protocol/jobs';
import { isoTime } from './iso-time';

/** The columns that `storeRejects` takes, in order. */
export const REJECT_COLUMNS = ['run_id', 'object', 'kind', 'position', 'field', 'reason', 'raw'];

export interface RejectQuery {
  objects?: string[];
  runId?: string;
  offset: number;
  limit: number;
}

export async function storeRejects(session: Session, data: AsyncIterable<Buffer>): Promise<void> {
  await session.copyIn({ table: '_tidemark.rejects', columns: REJECT_COLUMNS, format: 'text' }, data);
}

/** The latest load's come first, each load's in the order in which they were read. */
export async function readRejects(
  session: Session,
  query: RejectQuery,
): Promise<Pick<RejectsReport, 'rejects' | 'total'>> {
  const chosen = `_tidemark.rejects
    where ($1::jsonb is null or object in (select jsonb_array_elements_text($1))) and ($2::text is null or run_id = $2)`;
  const { rows } = await session.query<{ page: string }>(
    `select json_build_object('total', (select count(*) from ${chosen}), 'rejects', array(
       select json_build_object('runId', run_id, 'object', object, 'kind', kind, 'position', position, 'field', field,
         'reason', reason, 'raw', raw, 'rejectedAt', ${isoTime('rejected_at')})
       from ${chosen} order by rejected_at desc, id offset $3 limit $4)) as page`,
    [query.objects ? JSON.stringify(query.objects) : null, query.runId ?? null, `${query.offset}`, `${query.limit}`],
  );
  return JSON.parse(rows[0]?.page ?? '') as Pick<RejectsReport, 'rejects' | 'total'>;
}
