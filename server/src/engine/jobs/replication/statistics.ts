import type { ReplicatedTable } from '../../../catalog/model/replication';
import type { Session } from '../../../db/common/session';
import type { MergeStatistic } from '../../../protocol/replications';
import { isoTime } from '../../target/sql';

const MERGES_LISTED = 100;

/** The merges of table `$1`, also those whose statistics are gone. */
const MARKS = `(select id, merged_at, highest from _tidemark.merges where name = $1
  union all select id, merged_at, highest from _tidemark.merge_marks where name = $1) marks`;

/** The merge was `$3` seconds or more before the time `$2`. */
const IS_OLD = 'extract(epoch from $2::timestamptz - merged_at) >= $3';

export async function readStatistics(session: Session, name: string): Promise<MergeStatistic[]> {
  const { rows } = await session.query<{ found: string }>(
    `select json_build_object('at', ${isoTime('merged_at')}, 'seconds', seconds, 'read', read, 'inserted', inserted,
       'updated', updated, 'deleted', deleted, 'rejected', rejected) as found
     from _tidemark.merges where name = $1 order by id desc limit ${MERGES_LISTED}`,
    [name],
  );
  return rows.map(({ found }) => JSON.parse(found) as MergeStatistic).reverse();
}

export async function lastMergeTime(session: Session, name: string): Promise<Date | undefined> {
  const { rows } = await session.query<{ at: string }>(
    `select ${isoTime('merged_at')} as at from ${MARKS} order by id desc limit 1`,
    [name],
  );
  return rows[0] && new Date(rows[0].at);
}

/** The controller counts periods on its own clock, which need not agree with the database's. */
export async function dateMerge(session: Session, name: string, runId: string, at: Date): Promise<void> {
  const sql = 'update _tidemark.merges set merged_at = $3 where name = $1 and run_id = $2';
  await session.query(sql, [name, runId, at.toISOString()]);
}

/** The highest timestamp that had been merged `stagingRetention` ago, as text. */
export async function cleanupHorizon(session: Session, table: ReplicatedTable, now: Date): Promise<string | undefined> {
  const { rows } = await session.query(`select highest from ${MARKS} where ${IS_OLD} order by id desc limit 1`, [
    table.name,
    now.toISOString(),
    String(table.stagingRetention),
  ]);
  return rows[0]?.highest ?? undefined;
}

/** A mark of each stays for as long as it can be the latest merge or the clean-up's horizon. */
export async function removeOldStatistics(session: Session, table: ReplicatedTable, now: Date): Promise<void> {
  await session.query(
    `with gone as (delete from _tidemark.merges where name = $1 and ${IS_OLD} returning name, id, merged_at, highest)
     insert into _tidemark.merge_marks select * from gone`,
    [table.name, now.toISOString(), String(table.statisticsRetention)],
  );
  await session.query(
    `delete from _tidemark.merge_marks where name = $1 and id < (select max(id) from ${MARKS} where ${IS_OLD})`,
    [table.name, now.toISOString(), String(table.stagingRetention)],
  );
}
