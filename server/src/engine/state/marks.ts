/** Short texts that differ once a target has news. Reading them migrates and creates nothing. */
import type { Session } from '../../db/common/session';
import type { RunReport } from '../../protocol/runs';
import { listRunning, readRuns } from './runs';
import { stateVersion } from './schema';

export async function readRunsMark(session: Session): Promise<{ mark: string; running: RunReport[] }> {
  if ((await stateVersion(session)) === 0) return { mark: '', running: [] };
  const { rows } = await session.query(
    `select count(*) as runs, max(finished_at) as latest, bool_or(status = 'running') as unended from _tidemark.runs`,
  );
  const running: RunReport[] = [];
  const alive = rows[0]?.unended === 't' ? (await listRunning(session)).alive : [];
  for (const runId of alive) running.push(...(await readRuns(session, runId)));
  return { mark: JSON.stringify(rows), running };
}

/** From the server's statistics, so that no table is read. They trail a commit by up to ten seconds. */
export async function readArrivalsMark(session: Session, schemas: string[]): Promise<string> {
  if (schemas.length === 0) return '';
  const { rows } = await session.query(
    `select sum(n_tup_ins + n_tup_del) as written from pg_stat_user_tables
     where schemaname in (select jsonb_array_elements_text($1))`,
    [JSON.stringify(schemas)],
  );
  return JSON.stringify(rows);
}
