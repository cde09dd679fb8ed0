import type { CatalogObject } from '../../catalog/model';
import type { Session } from '../../db/session';
import type { LoadRequest, ObjectReport, RunReport } from '../../protocol/jobs';
import type { Level } from '../../protocol/levels';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import { settleLevels, type Settled } from '../levels/settle';
import { recoverPromotions } from '../levels/temporary-promotion';
import { forgetDisabled, forgetDisabledAnew } from '../profile/forget-disabled';
import { Project } from '../project';
import { openRecorder } from '../retry/recorder';
import { objectReport, Run } from '../run';
import { sourcesNamed } from '../selection';
import { recordRunStart } from '../state/runs';
import { prepareTarget } from '../state/schema';
import { findWork, type Work } from '../work';
import { saveFirstMetadata } from './first-metadata';
import { refuseHeldDrift, removedObjects } from './held-drift';
import { refreshAddressed } from './load-metadata';
import { LOAD_TYPES, loadOne, unitOf, type Load } from './load-unit';
import type { LoadPlan } from './plan';
import { planWork } from './plan-work';

const DEFAULT_JOBS = 4;

export async function load(request: LoadRequest, context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const target = project.target();
  const run = new Run('load', project, context);
  if (request.dryRun) run.report.dryRun = true;
  const connections = new Connections(context.signal, request.dryRun ? 'in-memory' : 'yes', context);
  const job = { request, context, project, target, connections, run };
  try {
    const work = await findWork(project, request, connections, run);
    reportRemoved(job, work);
    const plans = planWork(job, work, (object) =>
      refuseHeldDrift(object, project.saved.metadata.get(object.source.name)),
    );
    if (plans.length > 0) return await loadAll(job, plans, work);
    // With the metadata, `check` and the editor show these errors too.
    const hasErrors = work.analysis.diagnostics.some(({ severity }) => severity === 'error');
    if (hasErrors && !request.dryRun) await saveFirstMetadata(job, work.surveys);
    if (!request.dryRun) await forgetDisabledAnew(project, context, objectsOfSources(job, work));
  } finally {
    await connections.close();
  }
  if (context.handOver) return run.report;
  // With nothing to load, the target is not set up just to record that.
  run.finish();
  if (!request.dryRun) await run.recordInHistory();
  return run.report;
}

function reportRemoved({ request, context, project }: Load, work: Work): void {
  for (const { name, source } of removedObjects(project.analysis, work.surveys, request)) {
    const message = `was removed from the source, and its table is kept. Accept that with "tidemark extract ${source.name}".`;
    if (source.drift === 'hold') work.refused.push(objectReport(name, 'failed', `It ${message}`));
    else context.emit({ type: 'notice', message: `${name} ${message}` });
  }
}

async function loadAll(job: Load, plans: LoadPlan[], work: Work): Promise<RunReport> {
  const { request, context, run } = job;
  const { recorder, begun: levels } = await openRecorder({ ...job, dryRun: request.dryRun }, async (session) => {
    const opening = openAhead(job, plans);
    try {
      return await begin(job, plans, work, session);
    } finally {
      await opening;
    }
  });
  try {
    const addressed = plansAt('addressed', plans, levels);
    const registered = new Set(plansAt('registered', plans, levels));
    for (const report of [...heldBack(levels), ...(await refreshAddressed(job, addressed))]) run.add(report);
    const due = [...plansAt('managed', plans, levels), ...registered];
    const levelOf = (plan: LoadPlan): Level => (registered.has(plan) ? 'registered' : 'managed');
    if (context.handOver) {
      context.handOver(due.map((plan) => unitOf(job, plan, levelOf(plan))));
      return run.report;
    }
    const queue = due.values();
    const worker = async (): Promise<void> => {
      for (const plan of queue) {
        const level = levelOf(plan);
        const report = context.signal.aborted
          ? objectReport(plan.object.name, 'aborted')
          : await loadOne(job, plan, level);
        run.add({ ...report, loadType: LOAD_TYPES[level] });
      }
    };
    await Promise.all(Array.from({ length: parallelJobs(job, plans) }, worker));
    const order = new Map(plans.map((plan, index) => [plan.object.name, index]));
    run.report.objects.sort((a, b) => (order.get(a.name) ?? -1) - (order.get(b.name) ?? -1));
    run.finish();
    if (!request.dryRun) await run.recordEnd(recorder);
    return run.report;
  } finally {
    await recorder.close();
  }
}

/** Opens the first object's session while the run is being recorded. If that fails, the object's own attempt says why. */
async function openAhead({ connections, target }: Load, plans: LoadPlan[]): Promise<void> {
  if (target.kind === 'embedded' || plans.every(({ object }) => object.level === 'addressed')) return;
  await connections.targets.use(target, () => Promise.resolve()).catch(() => undefined);
}

/** Schemas are made before the parallel jobs start, and in one transaction, so that a refusal leaves nothing. */
async function begin(job: Load, plans: LoadPlan[], work: Work, recorder: Session): Promise<Map<string, Settled>> {
  const { request, context, project, run } = job;
  const prepare = async (): Promise<Map<string, Settled>> => {
    await prepareTarget(recorder, []);
    const levels = await settleLevels(
      recorder,
      project.catalog,
      plans.map((plan) => plan.object),
      (message) => context.emit({ type: 'notice', message }),
    );
    if (request.dryRun) return levels;
    await prepareTarget(
      recorder,
      plansAt('managed', plans, levels).map((plan) => plan.name.schema),
    );
    await recordRunStart(recorder, run.report);
    return levels;
  };
  if (request.dryRun) return recorder.transaction(prepare, { rollBack: true });
  await recoverPromotions(recorder);
  const levels = await recorder.transaction(prepare);
  await forgetDisabled(recorder, project, objectsOfSources(job, work));
  await saveFirstMetadata(job, work.surveys);
  return levels;
}

/** Also those that this load skips or cannot read. */
function objectsOfSources({ project, request }: Load, { analysis }: Work): CatalogObject[] {
  return sourcesNamed(project.catalog, request.selectors).flatMap(({ name }) => analysis.objects.get(name) ?? []);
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
    return pendingDemotion ? { ...objectReport(name, 'skipped'), warnings: [pendingDemotion] } : [];
  });
}

/** An embedded database has a single session. */
function parallelJobs({ request, target }: Load, plans: LoadPlan[]): number {
  const embedded = target.kind === 'embedded' || plans.some((plan) => plan.survey.endpoint.kind === 'embedded');
  return embedded ? 1 : Math.min(request.jobs ?? DEFAULT_JOBS, plans.length);
}
