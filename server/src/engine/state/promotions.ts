import type { Session } from '../../db/common/session';
import type { Level } from '../../protocol/levels';
import type { TableName } from '../target/inspect-table';
import { lockKey } from '../target/locks';
import { storable } from '../target/sql';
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

/** This process's promoting runs. An embedded database has one session, in which a lock cannot tell them from dead ones. */
export const promoting = new Set<string>();

/** Ends the promotions whose process has died. Opens its own transactions. */
export async function recoverPromotions(session: Session): Promise<void> {
  for (const { object, runId } of await openPromotions(session)) {
    if (promoting.has(runId)) continue;
    await session.transaction(async () => {
      const { rows } = await session.query('select pg_try_advisory_xact_lock_shared($1) as dead', [
        promotionLock(runId),
      ]);
      if (rows[0]?.dead !== 't') return;
      await clearDeadSession(session);
      await endPromotion(session, { object, runId, reason: `put back after run ${runId} was cut short` });
    });
  }
}

/** An embedded database dies with its process, and drops that one's temporary tables only when it next makes one. */
async function clearDeadSession(session: Session): Promise<void> {
  const { rows } = await session.query(`select has_database_privilege(current_database(), 'temporary') as allowed`);
  if (rows[0]?.allowed === 't') await session.query('create temporary table tidemark_recovery () on commit drop');
}

export function promotionLock(runId: string): string {
  return lockKey('promotion', runId);
}
