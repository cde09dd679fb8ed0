import type { ReplicatedTable } from '../../catalog/replication';
import type { Session } from '../../db/session';
import { Failure } from '../../protocol/failure';
import type { ObjectReport, RowCounts } from '../../protocol/jobs';
import type { Connections } from '../connections';
import { Script } from '../load/script';
import type { Project } from '../project';
import { objectReport } from '../run';
import { lockForTransaction } from '../state/locks';
import { prepareTarget } from '../state/schema';
import { deactivateTable } from './deactivate';
import { labelOf, nameOf } from './definition';
import { deploy } from './deploy';
import { readDeployment, replicaLock } from './state';
import { CLOCK_SETTING, RUN_SETTING } from './task';

export interface MergeJob {
  project: Project;
  connections: Connections;
  /** With the target, and in no transaction. */
  session: Session;
  runId: string;
  dryRun?: boolean;
  /** The time to record, in place of the clock's. */
  at?: Date;
  /** Asked under the table's lock, once it is deployed. Without a yes, the table is skipped. */
  due?(session: Session): Promise<boolean>;
}

/** Deactivates the table, or deploys and merges it. */
export async function mergeTable(job: MergeJob, table: ReplicatedTable): Promise<ObjectReport> {
  const { project, connections, session } = job;
  const started = performance.now();
  const connection = table.enabled ? table.warehouse?.connection : undefined;
  const report =
    connection === undefined || connection === project.catalog.target
      ? await mergeThrough(job, table, session)
      : await connections.targets.use(project.endpoint(connection), async (runner) => {
          if ((await runner.identity()) === (await session.identity())) return mergeThrough(job, table, runner);
          throw new Failure(
            `The warehouse "${table.warehouse?.name}" uses the connection "${connection}", which leads to another ` +
              "database. Give it a connection to the target's database, or none.",
          );
        });
  return { ...report, table: labelOf(table.objects.table), seconds: Math.round(performance.now() - started) / 1000 };
}

/** A deployment commits before its merge begins, since it may hold a lock that staging's writers wait for. */
async function mergeThrough(job: MergeJob, table: ReplicatedTable, runner: Session): Promise<ObjectReport> {
  const { session } = job;
  const script = new Script(session);
  const login = runner === session ? undefined : (await runner.query('select current_user as login')).rows[0]?.login;
  const runners = [table.warehouse?.role, login].filter((role) => typeof role === 'string');
  const steps = async (
    step: <T>(on: Session, work: (on: Session) => Promise<T>) => Promise<T>,
  ): Promise<ObjectReport> => {
    const warnings = await step(session, async () => {
      await prepareTarget(session, []);
      await lockForTransaction(session, replicaLock(table.name));
      return table.enabled ? deploy(script, table, runners) : deactivate(job, script, table);
    });
    const counts = table.enabled ? await step(runner, (on) => callTask(job, table, on)) : undefined;
    return { ...objectReport(table.name, counts ? 'succeeded' : 'skipped'), ...counts, warnings };
  };
  if (!job.dryRun) return steps((on, work) => on.transaction(() => work(on)));
  const report = await session.transaction(() => steps((_on, work) => work(session)), { rollBack: true });
  return { ...report, statements: [...script.statements, ...(table.enabled ? [callOf(table)] : [])] };
}

async function deactivate(
  { session, at, dryRun }: MergeJob,
  script: Script,
  table: ReplicatedTable,
): Promise<string[]> {
  const deployment = await readDeployment(session, table.name);
  const backup = deployment?.active ? await deactivateTable(script, deployment, at) : undefined;
  return backup === undefined
    ? []
    : [`It ${dryRun ? 'would be' : 'was'} deactivated, with its rows kept in ${labelOf(backup)}.`];
}

async function callTask(job: MergeJob, table: ReplicatedTable, session: Session): Promise<RowCounts | undefined> {
  await lockForTransaction(session, replicaLock(table.name));
  if (job.due && !(await job.due(job.session))) return undefined;
  // A statement's time limit is fixed when it starts, so the procedure's own setting comes too late.
  await session.query(
    `select set_config('${RUN_SETTING}', $1, true), set_config('${CLOCK_SETTING}', $2, true),
       set_config('statement_timeout', $3, true)`,
    [job.runId, job.at?.toISOString() ?? '', table.warehouse?.settings.statement_timeout ?? '0'],
  );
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
