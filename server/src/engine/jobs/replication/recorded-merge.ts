import type { ReplicatedTable } from '../../../catalog/model/replication';
import type { Session } from '../../../db/common/session';
import type { ObjectReport, RowCounts } from '../../../protocol/runs';
import { objectReport } from '../../runtime/reports';
import { lockForTransaction } from '../../target/locks';
import { Script } from '../../target/script';
import { labelOf, type Definition } from './definition';
import { countUnmerged } from './rejects';
import { readDeployment, replicaLock } from './state';

interface Statistics extends RowCounts {
  seconds: number;
  ties: number;
  unfilled: number;
  first_reject: string | null;
}

/** The report of the table's merge in this run, from the statistics that commit with it, if it did commit. */
export function recordedMerge(
  session: Session,
  table: ReplicatedTable,
  runId: string,
): Promise<ObjectReport | undefined> {
  const read = async (): Promise<ObjectReport | undefined> => {
    // A merge that is still committing holds it.
    await lockForTransaction(session, replicaLock(table.name));
    const report = await readMergeReport(session, table, runId);
    const deployment = report && (await readDeployment(session, table.name));
    return deployment?.active && report
      ? withEarlierRejects(new Script(session), table, deployment.definition, report)
      : report;
  };
  return session.transaction(read, { rollBack: true });
}

/** Too many rejects fail the report and not the transaction, so that they don't hold up the other records. */
export async function readMergeReport(
  session: Session,
  table: ReplicatedTable,
  runId: string,
): Promise<ObjectReport | undefined> {
  const { rows } = await session.query<{ statistics: string }>(
    `select to_json(m) as statistics from (
       select read, inserted, updated, deleted, rejected, seconds, ties, unfilled, first_reject
       from _tidemark.merges where name = $1 and run_id = $2 order by id desc limit 1) m`,
    [table.name, runId],
  );
  if (!rows[0]) return undefined;
  const { ties, unfilled, first_reject: first, ...counts } = JSON.parse(rows[0].statistics) as Statistics;
  const { rejected } = counts;
  const failed = rejected > table.rejectionThreshold;
  const rejects = `${counted(rejected, 'record was', 'records were')} rejected${first === null ? '.' : `, ${rejected === 1 ? '' : 'the first '}at ${first}`}`;
  const error =
    `${rejects} That is more than rejectionThreshold (${table.rejectionThreshold}). The other records are merged. ` +
    `"tidemark rejects ${table.name}" lists these; add a flag to have its records merged, or raise the threshold.`;
  const warnings = [
    rejected > 0 && !failed && rejects,
    ties > 0 &&
      `${counted(ties, 'tie', 'ties')} between a key's records went to the one written to staging later.` +
        (table.sequenceField === undefined ? ' Set "sequenceField" if a field tells their order.' : ''),
    unfilled > 0 &&
      `${counted(unfilled, 'row has', 'rows have')} NULL for ${table.unchangedValue}, as no earlier record of the key ` +
        'has the value. It is filled in if such a record arrives.',
  ].filter((warning) => warning !== false);
  const report = failed ? objectReport(table.name, 'failed', error) : objectReport(table.name, 'succeeded');
  return { ...report, ...counts, warnings, table: labelOf(table.objects.table) };
}

/** A merge that went well still fails for the records that an earlier one failed for. */
export async function withEarlierRejects(
  script: Script,
  table: ReplicatedTable,
  definition: Definition,
  report: ObjectReport,
): Promise<ObjectReport> {
  const unmerged =
    report.status === 'succeeded' ? await countUnmerged(script, definition, table.rejectionThreshold) : 0;
  if (unmerged === 0) return report;
  const error =
    `The records of this merge are in, but ${unmerged} that an earlier one rejected ${unmerged === 1 ? 'is' : 'are'} not. ` +
    `"tidemark rejects ${table.name}" lists them; add a flag, delete them from staging, or raise rejectionThreshold.`;
  return { ...report, status: 'failed', error };
}

/** Adds the rows that a change of settings removed to the statistics of the merge that came with it. */
export async function countRemoved(
  session: Session,
  table: ReplicatedTable,
  runId: string,
  removed: number,
): Promise<void> {
  const sql = 'update _tidemark.merges set deleted = deleted + $3 where name = $1 and run_id = $2';
  if (removed > 0) await session.query(sql, [table.name, runId, String(removed)]);
}

function counted(count: number, one: string, several: string): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : several}`;
}
