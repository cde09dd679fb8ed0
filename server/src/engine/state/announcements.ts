/** A run that no one process sees to its end, as on Temporal or after a kill, is told of by whoever claims it first. */
import type { Session } from '../../db/common/session';

/** An older one is no news, as when a catalog has only just been given notifications. */
const UNANNOUNCED = `not announced and started_at > now() - interval '7 days'`;

/** Claims the ended runs that workers shared: all, or one batch's run and its steps. */
export function claimSharedRuns(session: Session, batchRunId?: string): Promise<string[]> {
  const ofBatch = `($1::text is null or $1 in (run_id, details ->> 'parentRunId'))`;
  return claim(session, `status <> 'running' and details ? 'workflow' and ${ofBatch}`, batchRunId ?? null);
}

export function claimDeadRuns(session: Session, runIds: string[]): Promise<string[]> {
  return claim(session, `status = 'running' and $1::jsonb ? run_id`, JSON.stringify(runIds));
}

export async function unannouncedAmong(session: Session, runIds: string[]): Promise<string[]> {
  const { rows } = await session.query<{ run_id: string }>(
    `select run_id from _tidemark.runs where ${UNANNOUNCED} and run_id in (select jsonb_array_elements_text($1))`,
    [JSON.stringify(runIds)],
  );
  return rows.map((row) => row.run_id);
}

async function claim(session: Session, condition: string, parameter: string | null): Promise<string[]> {
  const { rows } = await session.query<{ run_id: string }>(
    `update _tidemark.runs set announced = true where ${UNANNOUNCED} and ${condition} returning run_id`,
    [parameter],
  );
  return rows.map((row) => row.run_id);
}
