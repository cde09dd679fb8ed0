import type { CatalogObject } from '../../../catalog/model/model';
import { mayBeManaged } from '../../../catalog/sources/levels';
import type { Session } from '../../../db/common/session';
import { capabilitiesOf } from '../../../db/registry';
import { Failure, UsageFailure } from '../../../protocol/failure';
import type { LoadRequest } from '../../../protocol/jobs';
import type { Level } from '../../../protocol/levels';
import type { ObjectReport, RunReport } from '../../../protocol/runs';
import { forgetDisabled, forgetDisabledAnew } from '../../profiling/forget-disabled';
import { needsScan } from '../../read/assumed-types';
import { withRange } from '../../read/changes/backfill';
import type { SourceLog } from '../../read/changes/source-log';
import { refuseHeldDrift, removedObjects } from '../../read/held-drift';
import { lastCursorOf } from '../../read/last-cursor';
import { Parameters } from '../../read/parameters';
import type { LoadPlan } from '../../read/plan';
import { planObjects, planWork } from '../../read/plan-work';
import { RejectedRows } from '../../read/rejected-rows';
import { saveFirstMetadata } from '../../read/saved-metadata';
import { findWork, type Work } from '../../read/work';
import type { JobContext } from '../../runtime/context';
import { once } from '../../runtime/exactly-once';
import { noteOwners } from '../../runtime/known-objects';
import { Project } from '../../runtime/project';
import { failedReport, objectReport } from '../../runtime/reports';
import { retrying } from '../../runtime/retry';
import { withRun, type Run } from '../../runtime/run';
import { sourcesNamed } from '../../runtime/selection';
import { objectUnit, performUnits, type WorkUnit } from '../../runtime/units';
import { confirmLevel } from '../../state/levels';
import { prepareTarget } from '../../state/schema';
import { settleLevels, type Settled } from '../../state/settle-levels';
import { FailedChecks } from '../../write/checks';
import { refuseSourceTable } from '../../write/ownership';
import { followReaders } from '../../write/readers';
import { explainLongKey } from '../../write/table/indexes';
import { logsOf, releasingLog } from './load-logs';
import { refreshAddressed } from './load-metadata';
import { loadObject } from './load-object';
import { loadStatistics } from './load-statistics';

const DEFAULT_JOBS = 4;
const LOAD_TYPES = { managed: 'data', registered: 'statistics' } as const;

export async function load(request: LoadRequest, context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const target = project.target();
  return withRun({ kind: 'load', project, context, dryRun: request.dryRun }, async (run) => {
    const { units, order } = await planLoadRun(request, run, { isShared: false });
    const sessions = [target, ...units.flatMap(({ reads }) => reads)];
    const isSerial = sessions.some((endpoint) => capabilitiesOf(endpoint).singleSession);
    await performUnits(run, units, isSerial ? 1 : (request.jobs ?? DEFAULT_JOBS));
    run.report.objects.sort((a, b) => (order.get(a.name) ?? -1) - (order.get(b.name) ?? -1));
    return run.report;
  });
}

/**
 * All that comes before the objects' own transactions, which are the units. `order` is that of the report.
 * Units that are shared may be performed by several processes, each of which plans them all.
 */
export async function planLoadRun(
  request: LoadRequest,
  run: Run,
  { isShared } = { isShared: true },
): Promise<{ units: WorkUnit[]; order: Map<string, number> }> {
  const { project, context } = run;
  const work = await findWork(run, request, request.full ? undefined : (...asked) => lastCursorOf(run, ...asked));
  reportRemoved(run, request, work);
  const planned = planWork(run, request, work, (object) => vetDrift(run, object));
  const plans = (request.from ?? request.to) === undefined ? planned : await withRanges(run, request, planned);
  const order = new Map(plans.map((plan, index) => [plan.object.name, index]));
  // Also those that this load skips or cannot read.
  const objects = sourcesNamed(project.catalog, request.selectors).flatMap(
    ({ name }) => work.analysis.objects.get(name) ?? [],
  );
  if (plans.length === 0) {
    // With the metadata, `check` and the editor show these errors too. The target is not set up just to record them.
    const hasErrors = work.analysis.diagnostics.some(({ severity }) => severity === 'error');
    if (hasErrors && !request.dryRun) await saveFirstMetadata(run, work.snapshots);
    if (!request.dryRun) await forgetDisabledAnew(project, context, objects);
    return { units: [], order };
  }

  const levels = await begin(run, plans);
  if (!request.dryRun) {
    await retrying({ context, name: project.target().name }, async () =>
      forgetDisabled(await run.recorder(), project, objects),
    );
    await saveFirstMetadata(run, work.snapshots);
  }
  const addressed = await refreshAddressed(run, plansAt('addressed', plans, levels));
  for (const report of [...heldBack(levels), ...addressed]) run.add(report);
  const logs = logsOf(plansAt('managed', plans, levels));
  const units = (['managed', 'registered'] as const).flatMap((level) =>
    plansAt(level, plans, levels).map((plan) => {
      const log = logs.get(plan);
      const unit = objectUnit(
        plan.object.name,
        plan.snapshot.endpoint,
        (own) => loadOne(own, request, plan, level, log),
        {
          loadType: LOAD_TYPES[level],
        },
      );
      return releasingLog(unit, plan, log, isShared);
    }),
  );
  return { units, order };
}

function vetDrift({ project }: Run, object: CatalogObject): void {
  refuseHeldDrift(object, project.saved.metadata.get(object.source.name));
}

/** One range that can't be read stops them all, before anything is written. */
async function withRanges(run: Run, request: LoadRequest, plans: LoadPlan[]): Promise<LoadPlan[]> {
  const { connections, project } = run;
  if (request.full) throw new UsageFailure('A full load reads every row. Ask either for that, or for a range.');
  const lower = plans.find(({ object }) => !mayBeManaged(object));
  if (lower)
    throw new Failure(`${lower.object.name} is ${lower.object.level}, so it has no table to load a range into.`);
  const parameters = new Parameters(project, undefined, run.time);
  const [from, to] = [request.from, request.to].map((end) => end && parameters.withRunTime(end));
  const ranged: LoadPlan[] = [];
  for (const plan of plans)
    ranged.push(await connections.targets.use(project.target(), (session) => withRange(session, plan, { from, to })));
  return ranged;
}

function reportRemoved(run: Run, request: LoadRequest, work: Work): void {
  for (const { name, source } of removedObjects(run.project.analysis, work.snapshots, request)) {
    const message = 'was removed from the source, and its table is kept. An extraction accepts that.';
    const detail = { code: 'extract-needed', source: source.name } as const;
    if (source.drift === 'hold') work.refused.push(failedReport(name, new Failure(`It ${message}`, { detail })));
    else run.context.emit({ type: 'notice', message: `${name} ${message}`, failure: detail });
  }
}

/** Schemas are made before the parallel jobs start, and in one transaction, so that a refusal leaves nothing. */
async function begin(run: Run, plans: LoadPlan[]): Promise<Map<string, Settled>> {
  let opening: Promise<void> | undefined;
  const prepare = async (session: Session): Promise<Map<string, Settled>> => {
    opening ??= openAhead(run, plans);
    const objects = plans.map((plan) => plan.object);
    const levels = await settleLevels(session, run.project.catalog, objects, (message) => run.notify(message));
    const schemas = plansAt('managed', plans, levels).map((plan) => plan.name.schema);
    if (!run.report.dryRun) await prepareTarget(session, schemas);
    if (!run.report.dryRun) await noteOwners(session, run.project, objects);
    // An embedded database has no logins.
    const sources = capabilitiesOf(run.project.target()).singleSession ? [] : objects.map(({ source }) => source);
    const refusals = await followReaders(session, [...new Set(sources)]);
    for (const { name, source } of refusals.size > 0 ? objects : []) {
      const [settled, refusal] = [levels.get(name), refusals.get(source.name)?.message];
      if (settled && refusal) levels.set(name, { ...settled, refusal });
    }
    return levels;
  };
  return run.begin(prepare).finally(() => opening);
}

/** Opens the first object's session while the run is being recorded. If that fails, the object's own attempt says why. */
async function openAhead({ connections, project }: Run, plans: LoadPlan[]): Promise<void> {
  const target = project.target();
  if (capabilitiesOf(target).singleSession || plans.every(({ object }) => object.level === 'addressed')) return;
  await connections.targets.use(target, () => Promise.resolve()).catch(() => undefined);
}

function plansAt(level: Level, plans: LoadPlan[], levels: Map<string, Settled>): LoadPlan[] {
  return plans.filter(({ object }) => {
    const settled = levels.get(object.name);
    return settled?.level === level && !settled.refusal && !settled.pendingDemotion;
  });
}

function heldBack(levels: Map<string, Settled>): ObjectReport[] {
  return [...levels].flatMap(([name, { refusal, pendingDemotion }]) => {
    if (refusal) return objectReport(name, 'failed', refusal);
    if (!pendingDemotion) return [];
    return { ...objectReport(name, 'skipped'), warnings: [pendingDemotion.message], failure: pendingDemotion.failure };
  });
}

async function loadOne(
  run: Run,
  request: LoadRequest,
  plan: LoadPlan,
  level: Level,
  log?: SourceLog,
): Promise<ObjectReport> {
  const {
    context,
    connections,
    report: { runId },
  } = run;
  const { name } = plan.object;
  const endpoint = run.project.target();
  const rejects = RejectedRows.of(runId, plan);
  const attempt = (): Promise<ObjectReport> => {
    rejects.reset();
    return connections.between(plan.snapshot.endpoint, endpoint, async (source, target) => {
      await refuseSourceTable(plan, target);
      return (level === 'managed' ? loadObject : loadStatistics)({
        runId,
        plan,
        source,
        target,
        rejects,
        log,
        addsAhead: !plan.dryRun && !capabilitiesOf(endpoint).singleSession,
        vet: plan.dryRun ? undefined : () => confirmLevel(target, name, level),
        purge: request.purgeDisabled ? { confirmed: request.yes === true } : undefined,
        progress: run.progressOf(plan.object),
      });
    });
  };
  try {
    return await once({ context, name, runId, target: endpoint }, attempt);
  } catch (error) {
    if (needsScan(plan, error)) return await loadAfterScan(run, request, plan, level);
    const details = {
      ...(error instanceof FailedChecks && { checks: error.checks }),
      ...(plan.range && { backfill: true as const }),
    };
    return { ...run.failure(name, explainLongKey(error, plan)), rejected: rejects.count, ...details };
  } finally {
    rejects.discard();
  }
}

/** Plans the object anew, with the types that all its values have now. */
async function loadAfterScan(run: Run, request: LoadRequest, former: LoadPlan, level: Level): Promise<ObjectReport> {
  const { name } = former.object;
  try {
    const work = await findWork(run, { selectors: [name], parameters: request.parameters });
    const { plans, refused } = planObjects(run, request, work, (object) => vetDrift(run, object));
    const [plan] = former.range ? await withRanges(run, request, plans) : plans;
    if (plan) return await loadOne(run, request, plan, level);
    return { ...objectReport(name, 'failed'), ...refused[0], name };
  } catch (error) {
    return run.failure(name, error);
  }
}
