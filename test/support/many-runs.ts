import type { Database } from './postgres';

/** Records that many runs as having started and ended just now. */
export async function addEndedRuns(target: Database, count: number): Promise<void> {
  await target.query(`insert into _tidemark.runs (run_id, kind, status, environment, target, started_at, finished_at)
    select md5(random()::text), 'merge', 'succeeded', 'default', 'lake', now(), now() from generate_series(1, ${count})`);
}
