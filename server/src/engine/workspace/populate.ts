import { groupBy } from '../../catalog/group-by';
import type { Workspace } from '../../catalog/workspace';
import { withOverrides } from '../../catalog/workspace-tables';
import { DatabaseFailure } from '../../db/database-failure';
import { describeEndpoint } from '../../db/resolve-endpoint';
import type { Session } from '../../db/session';
import { Failure, messageOf } from '../../protocol/failure';
import type { RunReport } from '../../protocol/jobs';
import type { PopulateRequest } from '../../protocol/workspaces';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import { recoverPromotions, withTemporaryPromotion } from '../levels/temporary-promotion';
import { saveFirstMetadata } from '../load/first-metadata';
import { Parameters } from '../load/parameters';
import { Project } from '../project';
import { openRecorder } from '../retry/recorder';
import { retrying } from '../retry/retrying';
import { Run } from '../run';
import { recordRunStart } from '../state/runs';
import { prepareTarget } from '../state/schema';
import type { WorkUnit } from '../units';
import { withoutCompleted } from './completed-schemas';
import { fromLoadedCopy } from './loaded-copies';
import type { Feed } from './plan-feeds';
import { planPopulation, type PopulationPlan } from './plan-population';
import { SchemaPopulation } from './populate-schema';
import type { Population } from './population';
import type { Copies } from './schema-readers';
import { whyStale } from './stale-copies';
import { recordFirstUse } from './state';
import { refuseUsedSchemas } from './used-schemas';

const NOT_PERMITTED = '42501';

export async function populate(request: PopulateRequest, context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const workspace = workspaceNamed(project, request.workspace);
  const run = new Run('populate', project, context);
  if (request.dryRun) run.report.dryRun = true;
  const time = context.runTime ?? run.report.startedAt;
  const job: Population = {
    request,
    context,
    project,
    run,
    workspace,
    // A value given for the run is taken as it is, where the catalog's can refer to variables.
    settings: withOverrides(workspace.settings, { ...request, parameters: undefined }),
    parameters: new Parameters(project, request.parameters, time, workspace.settings.parameters),
    sandbox: workspace.connection === undefined ? project.target() : project.endpoint(workspace.connection),
  };
  run.report.target = describeEndpoint(job.sandbox);
  const prepared = await retrying({ context, name: workspace.name, firstContact: true }, () => prepare(job));
  const { inTarget } = prepared;
  const plan = { ...prepared.plan, feeds: withoutCompleted(job, prepared.plan.feeds) };
  if (context.handOver) {
    for (const report of plan.skipped) run.add(report);
    context.handOver(
      [...groupBy(plan.feeds, (feed) => feed.schema)].map(([schema, feeds]) =>
        unitOf(job, schema, { ...plan, feeds, skipped: [] }, inTarget),
      ),
    );
    return run.report;
  }
  await carryOut(job, plan, inTarget, async (recorder) => {
    run.finish();
    if (!request.dryRun) await run.recordEnd(recorder);
  });
  return run.report;
}

function unitOf(job: Population, schema: string, plan: PopulationPlan, inTarget: boolean): WorkUnit {
  const perform: WorkUnit['perform'] = async (context) => {
    const run = new Run('populate', job.project, context);
    run.report.target = job.run.report.target;
    await carryOut({ ...job, context, run }, plan, inTarget);
    return run.report;
  };
  const reads = plan.feeds.flatMap(({ object }) => plan.surveys.get(object.source.name)?.endpoint ?? []);
  // Its one session cannot serve two units at once.
  if (job.sandbox.kind === 'embedded') reads.push(job.sandbox);
  return { name: schema, objects: plan.feeds.map(({ name }) => name), reads, perform };
}

async function carryOut(
  job: Population,
  plan: PopulationPlan,
  inTarget: boolean,
  conclude?: (recorder: Session) => Promise<void>,
): Promise<void> {
  const { context, run, workspace } = job;
  let recorder = await begin(job, plan);
  // The copies of promoted objects go with their session, so another attempt starts with new ones.
  const fromCopies = async (): Promise<void> => {
    if (!recorder.usable) recorder = await begin(job, plan);
    await populateFromCopies(job, unreported(job, plan.feeds), recorder, inTarget);
  };
  try {
    run.announce([...plan.skipped, ...plan.feeds].map(({ name }) => name));
    for (const report of plan.skipped) run.add(report);
    const work =
      job.settings.readFrom === 'target'
        ? retrying({ context, name: workspace.name }, fromCopies)
        : populateSchemas(job, plan.feeds, recorder);
    await work.catch((error: unknown) => failTheRest(job, plan.feeds, error));
    await conclude?.(recorder);
  } finally {
    await recorder.close();
  }
}

function workspaceNamed({ catalog }: Project, name: string): Workspace {
  const workspace = catalog.workspaces.get(name);
  if (workspace) return workspace;
  const known = [...catalog.workspaces.keys()].join(', ') || 'none';
  throw new Failure(`There is no workspace "${name}". Add it under "workspaces" (defined: ${known}).`);
}

/** All that can stop the run before it writes. */
async function prepare(job: Population): Promise<{ plan: PopulationPlan; inTarget: boolean }> {
  const connections = new Connections(job.context.signal, 'yes', job.context);
  try {
    const plan = await planPopulation(job, connections);
    return { plan, inTarget: await refuseUsedSchemas(job, plan.surveys, connections) };
  } finally {
    await connections.close();
  }
}

/** Answers with the session that records the run. */
async function begin(job: Population, { surveys }: PopulationPlan): Promise<Session> {
  const { context, project, request, run, workspace } = job;
  const recording = { context, target: project.target(), dryRun: request.dryRun, firstContact: false };
  const opened = await openRecorder(recording, async (recorder) => {
    const record = async (): Promise<void> => {
      await prepareTarget(recorder, []);
      await recordFirstUse(recorder, workspace.name);
      await recordRunStart(recorder, run.report);
    };
    // It shows whether the login may record a run.
    if (request.dryRun) return recorder.transaction(record, { rollBack: true });
    await context.enlist?.(recorder);
    await saveFirstMetadata(job, surveys);
    await recoverPromotions(recorder);
    await recorder.transaction(record);
  }).catch((error: unknown) => {
    if (!(error instanceof DatabaseFailure && error.code === NOT_PERMITTED)) throw error;
    const needs = 'CREATE on the database, to make schema _tidemark, and then the right to read and write its tables';
    throw new Failure(`${error.message} To record a run, the target's login needs ${needs}.`, { cause: error });
  });
  return opened.recorder;
}

async function populateSchemas(job: Population, feeds: Feed[], recorder: Session, copies?: Copies): Promise<void> {
  for (const [schema, own] of groupBy(feeds, (feed) => feed.schema)) {
    await new SchemaPopulation(job, schema, own).populate(job.request.dryRun ? undefined : recorder, copies);
  }
}

async function populateFromCopies(job: Population, feeds: Feed[], recorder: Session, inTarget: boolean): Promise<void> {
  const objects = [...new Set(feeds.map(({ object }) => object))];
  const parameters = Object.fromEntries(objects.flatMap((object) => [...job.parameters.chosenFor(object)]));
  return withTemporaryPromotion({ ...job, recorder, parameters }, objects, ({ session, tables }) => {
    const copied = feeds.map((feed) => {
      const copy = tables.get(feed.object.name);
      if (!copy) throw new Error(`${feed.object.name} was given no table to read.`);
      return { ...fromLoadedCopy(feed, copy), refusal: feed.refusal ?? whyStale(job, feed, copy) };
    });
    const isSandboxSession = inTarget && job.sandbox.kind === 'embedded';
    return populateSchemas(job, copied, recorder, { session, isSandboxSession });
  });
}

function unreported({ run }: Population, feeds: Feed[]): Feed[] {
  const reported = new Set(run.report.objects.map(({ name }) => name));
  return feeds.filter(({ name }) => !reported.has(name));
}

/** For a failure outside any schema's transaction. */
function failTheRest(job: Population, feeds: Feed[], error: unknown): void {
  const { run } = job;
  const rest = unreported(job, feeds);
  for (const { name } of rest) run.add(run.failure(name, error));
  if (rest.length === 0) run.report.error = messageOf(error);
}
