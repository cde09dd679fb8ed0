import type { ReplicatedTable } from '../../catalog/replication';
import { databaseOf, leadsTo } from '../../db/same-database';
import type { Session } from '../../db/session';
import { Failure } from '../../protocol/failure';
import type { ObjectReport, RowCounts } from '../../protocol/jobs';
import type { Connections } from '../connections';
import { Script } from '../load/script';
import type { Project } from '../project';
import { objectReport, secondsSince } from '../run';
import { lockForTransaction } from '../state/locks';
import { prepareTarget } from '../state/schema';
import { deactivateTable } from './deactivate';
import { labelOf, nameOf } from './definition';
import { deploy } from './deploy';
import { readDeployment, replicaLock } from './state';
import { RUN_SETTING } from './task';

export interface DeployJob {
  project: Project;
  connections: Connections;
  /** With the target, and in no transaction. */
  session: Session;
  dryRun?: boolean;
  /** The time of a backup. */
  now?: Date;
}

export interface MergeJob extends DeployJob {
  runId: string;
}

/** Deploys or deactivates the table, and answers with warnings. It only looks when nothing has changed. */
export function deployTable(job: DeployJob, table: ReplicatedTable): Promise<string[]> {
  const { session } = job;
  return withRunner(job, table, (runner) => session.transaction(() => settle(job, new Script(session), table, runner)));
}

/** A deployment commits before its merge begins, since it may hold a lock that staging's writers wait for. */
export async function mergeTable(job: MergeJob, table: ReplicatedTable): Promise<ObjectReport> {
  const { session } = job;
  const started = performance.now();
  const script = new Script(session);
  const outcome = await withRunner(job, table, async (runner) => {
    const prepare = (): Promise<string[]> => settle(job, script, table, runner);
    const call = async (on: Session): Promise<RowCounts | undefined> =>
      table.enabled ? callTask(on, table, job.runId) : undefined;
    if (!job.dryRun)
      return { warnings: await session.transaction(prepare), ...(await runner.transaction(() => call(runner))) };
    const tried = await session.transaction(async () => ({ warnings: await prepare(), ...(await call(session)) }), {
      rollBack: true,
    });
    return { ...tried, statements: [...script.statements, ...(table.enabled ? [callOf(table)] : [])] };
  });
  return {
    ...objectReport(table.name, table.enabled ? 'succeeded' : 'skipped'),
    ...outcome,
    table: labelOf(table.objects.table),
    seconds: secondsSince(started),
  };
}

/** Lends the session that calls the task: the warehouse's, if it has a connection of its own. */
function withRunner<T>(job: DeployJob, table: ReplicatedTable, work: (runner: Session) => Promise<T>): Promise<T> {
  const { project, connections, session } = job;
  const connection = table.enabled ? table.warehouse?.connection : undefined;
  if (connection === undefined || connection === project.catalog.target) return work(session);
  return connections.targets.use(project.endpoint(connection), async (runner) => {
    if (await leadsTo(runner, await databaseOf(session))) return work(runner);
    throw new Failure(
      `The warehouse "${table.warehouse?.name}" uses the connection "${connection}", which leads to another ` +
        "database. Give it a connection to the target's database, or none.",
    );
  });
}

async function settle(job: DeployJob, script: Script, table: ReplicatedTable, runner: Session): Promise<string[]> {
  const { session, now, dryRun } = job;
  await prepareTarget(session, []);
  await lockForTransaction(session, replicaLock(table.name));
  if (table.enabled) {
    const login = runner === session ? undefined : (await runner.query('select current_user as login')).rows[0]?.login;
    return deploy(
      script,
      table,
      [table.warehouse?.role, login].filter((role) => typeof role === 'string'),
    );
  }
  const deployment = await readDeployment(session, table.name);
  const backup = deployment?.active ? await deactivateTable(script, deployment, now) : undefined;
  return backup ? [`It ${dryRun ? 'would be' : 'was'} deactivated, with its rows kept in ${labelOf(backup)}.`] : [];
}

async function callTask(session: Session, table: ReplicatedTable, runId: string): Promise<RowCounts> {
  // Before the call, so that it runs the procedure as a deployment under way leaves it.
  await lockForTransaction(session, replicaLock(table.name));
  // A statement's time limit is fixed when it starts, so the procedure's own setting comes too late.
  await session.query(`select set_config('${RUN_SETTING}', $1, true), set_config('statement_timeout', $2, true)`, [
    runId,
    table.warehouse?.settings.statement_timeout ?? '0',
  ]);
  await session.query(callOf(table));
  const { rows } = await session.query<{ counts: string }>(
    `select json_build_object('read', read, 'inserted', inserted, 'updated', updated, 'deleted', deleted,
       'rejected', rejected) as counts from _tidemark.merges where name = $1 order by id desc limit 1`,
    [table.name],
  );
  return JSON.parse(rows[0]?.counts ?? '') as RowCounts;
}

function callOf({ objects }: ReplicatedTable): string {
  return `call ${nameOf(objects.task)}()`;
}
