import type { Session } from '../../db/session';
import type { Level } from '../../protocol/levels';
import { storable } from '../state/storable';
import type { TableName } from '../state/tables';
import { readControl } from './control';

/** An object that is managed for the length of one run. Its recorded level stays what it was. */
export interface OpenPromotion {
  object: string;
  runId: string;
  table: TableName;
  /** The level that it goes back to. */
  level: Level;
  who: string;
}

type Step = Pick<OpenPromotion, 'object' | 'runId'> & { reason: string };

export async function beginPromotion(
  session: Session,
  { object, runId, table, reason }: Step & { table: TableName },
): Promise<void> {
  await session.query('select _tidemark_control.begin_promotion($1, $2, $3, $4, $5)', [
    object,
    runId,
    table.schema,
    table.table,
    storable(reason),
  ]);
}

/** Does nothing if the promotion is not open. */
export async function endPromotion(session: Session, { object, runId, reason }: Step): Promise<void> {
  await session.query('select _tidemark_control.end_promotion($1, $2, $3)', [object, runId, storable(reason)]);
}

export async function openPromotions(session: Session): Promise<OpenPromotion[]> {
  if ((await readControl(session)).version === 0) return [];
  const { rows } = await session.query<{ promotion: string }>(
    `select json_build_object('object', object, 'runId', run_id, 'level', level, 'who', who,
       'table', json_build_object('schema', target_schema, 'table', target_table)) as promotion
     from _tidemark_control.promotions order by run_id, object`,
  );
  return rows.map(({ promotion }) => JSON.parse(promotion) as OpenPromotion);
}
