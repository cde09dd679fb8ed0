import type { ReplicatedTable } from '../../../catalog/model/replication';
import { databaseOf, leadsTo } from '../../../db/common/same-database';
import type { Session } from '../../../db/common/session';
import { Failure } from '../../../protocol/failure';
import type { ObjectReport } from '../../../protocol/runs';
import type { Connections } from '../../runtime/connections';
import type { Project } from '../../runtime/project';
import { objectReport, secondsSince } from '../../runtime/reports';
import { prepareTarget } from '../../state/schema';
import { lockForTransaction } from '../../target/locks';
import { Script } from '../../target/script';
import { deactivateTable } from './deactivate';
import { labelOf, nameOf, type Definition } from './definition';
import { deploy, planDeployment, type DeployPlan } from './deploy';
import { countRemoved, readMergeReport, withEarlierRejects } from './recorded-merge';
import { readDeployment, replicaLock } from './state';
import { RUN_SETTING } from './task';
import { refuseMisorderedText } from './text-order';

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
  /** Confirms settings that remove merged rows. */
  yes?: boolean;
}

/**
 * Makes the changes to an enabled table that need no merge, and answers with warnings. Where the change needs one, it
 * leaves everything to `mergeTable`.
 */
export function deployTable(
  job: DeployJob,
  table: ReplicatedTable,
): Promise<{ warnings: string[]; needsMerge: boolean }> {
  const { session } = job;
  return withRunner(job, table, (runner) =>
    session.transaction(async () => {
      const script = new Script(session);
      await lockTable(session, table);
      const plan = await planFor(script, table, runner);
      if (plan) refuseLosses(plan);
      if (!plan || plan.needsMerge) return { warnings: [], needsMerge: plan !== undefined };
      return { warnings: (await deploy(script, plan)).warnings, needsMerge: false };
    }),
  );
}

export async function mergeTable(job: MergeJob, table: ReplicatedTable): Promise<ObjectReport> {
  const started = performance.now();
  const script = new Script(job.session);
  const report = table.enabled
    ? await withRunner(job, table, (runner) => deployAndMerge(job, script, table, runner))
    : await job.session.transaction(() => deactivate(job, script, table), { rollBack: job.dryRun });
  const statements = [...script.statements, ...(table.enabled ? [callOf(table)] : [])];
  return {
    ...report,
    ...(job.dryRun && { statements }),
    table: labelOf(table.objects.table),
    seconds: secondsSince(started),
  };
}

/**
 * A deployment commits before its merge begins, since it may hold a lock that staging's writers wait for. A rebuild
 * can't, or readers would find the merge table empty.
 */
async function deployAndMerge(
  job: MergeJob,
  script: Script,
  table: ReplicatedTable,
  runner: Session,
): Promise<ObjectReport> {
  const { session, runId, dryRun, yes } = job;
  let definition: Definition | undefined;
  const prepare = async (): Promise<{ warnings: string[]; merged?: ObjectReport }> => {
    await lockTable(session, table);
    const plan = await planFor(script, table, runner);
    if (plan && !yes && !dryRun) refuseLosses(plan);
    const { warnings, removed } = plan ? await deploy(script, plan) : { warnings: [], removed: 0 };
    warnings.push(...(plan?.losses ?? []).map((loss) => (yes ? loss : `${loss} That needs --yes.`)));
    definition = (await readDeployment(session, table.name))?.definition;
    if (definition) await refuseMisorderedText(script, definition);
    if (!dryRun && !plan?.isRebuild) return { warnings };
    await callTask(session, table, runId);
    await countRemoved(session, table, runId, removed);
    return { warnings, merged: await reportOf(session, table, runId) };
  };
  const merge = async (): Promise<ObjectReport> => {
    await callTask(runner, table, runId);
    return reportOf(runner, table, runId);
  };
  const { warnings, merged } = await session.transaction(prepare, { rollBack: dryRun });
  const report = merged ?? (await runner.transaction(merge));
  const judged = definition && !dryRun ? await withEarlierRejects(script, table, definition, report) : report;
  return { ...judged, warnings: [...warnings, ...report.warnings] };
}

async function deactivate(
  { session, runId, now, dryRun }: MergeJob,
  script: Script,
  table: ReplicatedTable,
): Promise<ObjectReport> {
  await lockTable(session, table);
  const skipped = objectReport(table.name, 'skipped');
  const deployment = await readDeployment(session, table.name);
  if (!deployment?.active) return skipped;
  await session.query(`select set_config('${RUN_SETTING}', $1, true)`, [runId]);
  const backup = await deactivateTable(script, deployment, now);
  const { rejected, error, warnings } = (await readMergeReport(session, table, runId)) ?? skipped;
  if (backup) warnings.push(`It ${dryRun ? 'would be' : 'was'} deactivated, with its rows kept in ${labelOf(backup)}.`);
  return { ...skipped, status: error === null ? 'skipped' : 'failed', rejected, error, warnings };
}

function refuseLosses({ losses }: DeployPlan): void {
  if (losses.length > 0)
    throw new Failure(`${losses.join(' ')} Nothing was changed. Change the setting back, or confirm it.`, {
      detail: { code: 'unconfirmed-merge', losses },
    });
}

/** Lends the session that calls the task: the warehouse's, if it has a connection of its own. */
function withRunner<T>(job: DeployJob, table: ReplicatedTable, work: (runner: Session) => Promise<T>): Promise<T> {
  const { project, connections, session } = job;
  const connection = table.warehouse?.connection;
  if (connection === undefined || connection === project.catalog.target) return work(session);
  return connections.targets.use(project.endpoint(connection), async (runner) => {
    if (await leadsTo(runner, await databaseOf(session))) return work(runner);
    throw new Failure(
      `The warehouse "${table.warehouse?.name}" uses the connection "${connection}", which leads to another ` +
        "database. Give it a connection to the target's database, or none.",
    );
  });
}

async function lockTable(session: Session, table: ReplicatedTable): Promise<void> {
  await prepareTarget(session, []);
  await lockForTransaction(session, replicaLock(table.name));
}

async function planFor(script: Script, table: ReplicatedTable, runner: Session): Promise<DeployPlan | undefined> {
  const login =
    runner === script.session ? undefined : (await runner.query('select current_user as login')).rows[0]?.login;
  const runners = [table.warehouse?.role, login].filter((role) => typeof role === 'string');
  return planDeployment(script, table, runners);
}

async function callTask(session: Session, table: ReplicatedTable, runId: string): Promise<void> {
  // Before the call, so that it runs the procedure as a deployment under way leaves it.
  await lockForTransaction(session, replicaLock(table.name));
  // A statement's time limit is fixed when it starts, so the procedure's own setting comes too late.
  await session.query(`select set_config('${RUN_SETTING}', $1, true), set_config('statement_timeout', $2, true)`, [
    runId,
    table.warehouse?.settings.statement_timeout ?? '0',
  ]);
  await session.query(callOf(table));
}

async function reportOf(session: Session, table: ReplicatedTable, runId: string): Promise<ObjectReport> {
  const report = await readMergeReport(session, table, runId);
  if (report) return report;
  throw new Failure(`${labelOf(table.objects.task)} recorded no merge. Drop it, and the next merge makes it again.`);
}

function callOf({ objects }: ReplicatedTable): string {
  return `call ${nameOf(objects.task)}()`;
}
