/**
 * A promoted object's rows go into a temporary table, and its own table, state, rejects, profile and sample are never
 * touched. So the database itself removes the rows when the session ends, however it ends, and a real promotion can go
 * ahead meanwhile. All that a crash leaves to do is the audit log's entry for the way back.
 */
import type { CatalogObject } from '../../catalog/model';
import { openSession } from '../../db/connect';
import type { Session } from '../../db/session';
import { Failure, messageOf } from '../../protocol/failure';
import type { JobContext } from '../context';
import type { Project } from '../project';
import { loadedTable, type ReadableTable } from './readable-table';
import type { Run } from '../run';
import { lockKey } from '../state/locks';
import { prepareTarget } from '../state/schema';
import { beginPromotion, endPromotion, openPromotions } from './promotions';
import { readControl } from './control';
import { isLower, levelInForce, readStandings, wantedLevel, type Standing } from './in-force';
import { refuseUnmanageable } from './managed-checks';
import { settleLevels } from './settle';

export interface PromotingJob {
  project: Project;
  context: JobContext;
  run: Run;
  /** A session of the prepared target that no abort ends. It stays idle, so it ends the moment that the process does. */
  recorder: Session;
  /** Values for the objects' own filters. */
  parameters?: Record<string, string | string[]>;
}

export interface Readable {
  /** The one session that can read the tables. Its `copyOut` streams them to a file or to another connection. */
  session: Session;
  /** By the object's full name. */
  tables: Map<string, ReadableTable>;
}

/** This process's promoting runs. An embedded database has one session, in which a lock cannot tell them from dead ones. */
const promoting = new Set<string>();

/** Gives `work` a table for each object. Those below `managed` are promoted and loaded first, and put back afterwards. */
export async function withTemporaryPromotion<T>(
  job: PromotingJob,
  objects: CatalogObject[],
  work: (readable: Readable) => Promise<T>,
): Promise<T> {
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
      const { loadCopies } = await import('./temporary-copies.js');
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

/** Ends the promotions whose process has died. Opens its own transactions. */
export async function recoverPromotions(session: Session): Promise<void> {
  for (const { object, runId } of await openPromotions(session)) {
    if (promoting.has(runId)) continue;
    await session.transaction(async () => {
      const { rows } = await session.query('select pg_try_advisory_xact_lock_shared($1) as dead', [liveLock(runId)]);
      if (rows[0]?.dead !== 't') return;
      await clearDeadSession(session);
      await endPromotion(session, { object, runId, reason: `put back after run ${runId} was cut short` });
    });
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
    `The catalog makes ${name} ${wanted}, so loads no longer keep its table up to date. ` +
      `Apply that with "tidemark level ${name} ${wanted} --yes", or put the level back and load it.`,
  );
}

async function promote({ recorder, run }: PromotingJob, objects: CatalogObject[]): Promise<void> {
  const { runId, kind } = run.report;
  promoting.add(runId);
  await recorder.query('select pg_advisory_lock($1)', [liveLock(runId)]);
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
    await recorder.query('select pg_advisory_unlock($1)', [liveLock(runId)]);
  } catch (error) {
    const message = `The next command will record the end of the temporary promotion. ${messageOf(error)}`;
    context.emit({ type: 'notice', message });
  } finally {
    promoting.delete(runId);
  }
}

/** An embedded database dies with its process, and drops that one's temporary tables only when it next makes one. */
async function clearDeadSession(session: Session): Promise<void> {
  const { rows } = await session.query(`select has_database_privilege(current_database(), 'temporary') as allowed`);
  if (rows[0]?.allowed === 't') await session.query('create temporary table tidemark_recovery () on commit drop');
}

function liveLock(runId: string): string {
  return lockKey('promotion', runId);
}
