/**
 * A promoted object's rows go into a temporary table, and its own table, state, rejects, profile and sample are never
 * touched. So the database itself removes the rows when the session ends, however it ends, and a real promotion can go
 * ahead meanwhile. All that a crash leaves to do is the audit log's entry for the way back.
 */
import type { CatalogObject } from '../../catalog/model/model';
import type { Session } from '../../db/common/session';
import { openSession } from '../../db/connect';
import { Failure, messageOf } from '../../protocol/failure';
import type { Run } from '../runtime/run';
import { readControl } from '../state/control';
import { isLower, levelInForce, readStandings, wantedLevel, type Standing } from '../state/levels';
import { beginPromotion, endPromotion, promoting, promotionLock, recoverPromotions } from '../state/promotions';
import { prepareTarget } from '../state/schema';
import { settleLevels } from '../state/settle-levels';
import { refuseUnmanageable } from './managed-checks';
import { loadedTable, type ReadableTable } from './readable-table';
import { loadCopies, type CopyJob } from './temporary-copies';

interface PromotingJob extends CopyJob, Pick<Run, 'project' | 'context'> {
  /** The run's own. It stays idle, so it ends the moment that the process does. */
  recorder: Session;
}

export interface Readable {
  /** The one session that can read the tables. Its `copyOut` streams them to a file or to another connection. */
  session: Session;
  /** By the object's full name. */
  tables: Map<string, ReadableTable>;
}

/** Gives `work` a table for each object. Those below `managed` are promoted and loaded first, and put back afterwards. */
export async function withTemporaryPromotion<T>(
  copying: CopyJob,
  objects: CatalogObject[],
  work: (readable: Readable) => Promise<T>,
): Promise<T> {
  const { run } = copying;
  const job = { ...copying, project: run.project, context: run.context, recorder: await run.recorder() };
  // An earlier attempt of this run may have lost its recorder.
  if (!run.report.dryRun) await recoverPromotions(job.recorder);
  const lower = await objectsBelowManaged(job, objects);
  // A dry run's copies go with its session too, and it leaves no entry in the audit log.
  const audited = lower.length > 0 && !job.run.report.dryRun;
  const session = await openSession(job.project.target(), { signal: job.context.signal });
  try {
    const tables = new Map<string, ReadableTable>();
    for (const object of objects) {
      if (!lower.includes(object)) tables.set(object.name, await loadedTable(session, job.project, object));
    }
    if (lower.length > 0) {
      if (audited) await promote(job, lower);
      for (const table of await loadCopies(job, session, lower)) tables.set(table.object.name, table);
    }
    return await work({ session, tables });
  } finally {
    // Closing is not enough: a server drops the tables only some time later, and an embedded session is shared.
    if (lower.length > 0) await session.query('discard temp').catch(() => undefined);
    await session.close();
    if (audited) await putBack(job, lower);
  }
}

async function objectsBelowManaged(job: PromotingJob, objects: CatalogObject[]): Promise<CatalogObject[]> {
  const { recorder, project } = job;
  const standings = await readStandings(recorder, await readControl(recorder), objects);
  standings.forEach(refusePendingDemotion);
  const lower = standings.filter((standing) => levelInForce(standing) !== 'managed').map(({ object }) => object);
  if (lower.length === 0) return [];
  for (const object of lower) refuseUnmanageable(project, object);
  const settle = async (): Promise<CatalogObject[]> => {
    await prepareTarget(recorder, []);
    const settled = await settleLevels(recorder, project.catalog, lower);
    for (const [name, { refusal }] of settled) if (refusal) throw new Failure(`${name}: ${refusal}`);
    return lower.filter(({ name }) => settled.get(name)?.level !== 'managed');
  };
  return recorder.transaction(settle, { rollBack: job.run.report.dryRun });
}

function refusePendingDemotion(standing: Standing): void {
  const { name } = standing.object;
  const wanted = wantedLevel(standing);
  if (standing.recorded !== 'managed' || !isLower(wanted, 'managed')) return;
  throw new Failure(
    `The catalog makes ${name} ${wanted}, so loads no longer keep its table up to date. Put the level back and load it, or apply it.`,
    { detail: { code: 'level-change-needed', object: name, level: wanted } },
  );
}

async function promote({ recorder, run }: PromotingJob, objects: CatalogObject[]): Promise<void> {
  const { runId, kind } = run.report;
  promoting.add(runId);
  await recorder.query('select pg_advisory_lock($1)', [promotionLock(runId)]);
  await recorder.transaction(async () => {
    for (const { name, table } of objects) {
      const reason = `temporary, for ${kind} run ${runId}`;
      await beginPromotion(recorder, { object: name, runId, table: { schema: 'pg_temp', table }, reason });
    }
  });
}

/** Never throws, as that would hide the work's own outcome. What it cannot do is left to `recoverPromotions`. */
async function putBack({ recorder, run, context }: PromotingJob, objects: CatalogObject[]): Promise<void> {
  const { runId, kind } = run.report;
  const reason = `put back after ${kind} run ${runId}`;
  try {
    // An abort stops an embedded database. Recording the run's end opens it again, and that recovers.
    if (!recorder.usable) return;
    await recorder.transaction(async () => {
      for (const { name } of objects) await endPromotion(recorder, { object: name, runId, reason });
    });
    await recorder.query('select pg_advisory_unlock($1)', [promotionLock(runId)]);
  } catch (error) {
    const message = `The next command will record the end of the temporary promotion. ${messageOf(error)}`;
    context.emit({ type: 'notice', message });
  } finally {
    promoting.delete(runId);
  }
}
