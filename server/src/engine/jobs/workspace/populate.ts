import type { Workspace } from '../../../catalog/model/workspace';
import { withOverrides } from '../../../catalog/workspaces/workspace-tables';
import { groupBy } from '../../../common/group-by';
import { DatabaseFailure } from '../../../db/common/database-failure';
import { capabilitiesOf, describeEndpoint } from '../../../db/registry';
import { Failure, messageOf } from '../../../protocol/failure';
import type { RunReport } from '../../../protocol/runs';
import type { PopulateRequest } from '../../../protocol/workspaces';
import { withTemporaryPromotion } from '../../copies/temporary-promotion';
import { Parameters } from '../../read/parameters';
import { saveFirstMetadata } from '../../read/saved-metadata';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { retrying } from '../../runtime/retry';
import { withRun, type Run } from '../../runtime/run';
import type { WorkUnit } from '../../runtime/units';
import { recordFirstUse } from '../../state/workspaces';
import { withoutCompleted } from './completed-schemas';
import { fromLoadedCopy } from './loaded-copies';
import type { Feed } from './plan-feeds';
import { planPopulation, type PopulationPlan } from './plan-population';
import { SchemaPopulation } from './populate-schema';
import type { Population } from './population';
import type { Copies } from './schema-readers';
import { whyStale } from './stale-copies';
import { refuseUsedSchemas } from './used-schemas';

const NOT_PERMITTED = '42501';

export async function populate(request: PopulateRequest, context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const details = { workspace: request.workspace };
  return withRun({ kind: 'populate', project, context, dryRun: request.dryRun, details }, async (run) => {
    const { job, plan, inTarget } = await prepare(request, run);
    // As one piece of work, so that an object that is promoted for several schemas is read once.
    await carryOut(job, plan, inTarget);
    return run.report;
  });
}

/** A unit for each schema. */
export async function planPopulateRun(request: PopulateRequest, run: Run): Promise<WorkUnit[]> {
  const { job, plan, inTarget } = await prepare(request, run);
  for (const report of plan.skipped) run.add(report);
  return [...groupBy(plan.feeds, (feed) => feed.schema)].map(([schema, feeds]) => {
    const reads = feeds.flatMap(({ object }) => plan.snapshots.get(object.source.name)?.endpoint ?? []);
    // Its one session cannot serve two units at once.
    if (capabilitiesOf(job.sandbox).singleSession) reads.push(job.sandbox);
    const perform = (own: Run): Promise<void> => {
      own.report.target = run.report.target;
      return carryOut({ ...job, context: own.context, run: own }, { ...plan, feeds, skipped: [] }, inTarget);
    };
    return { name: schema, objects: feeds.map(({ name }) => name), reads, perform };
  });
}

async function carryOut(job: Population, plan: PopulationPlan, inTarget: boolean): Promise<void> {
  const { context, run, workspace } = job;
  await begin(job, plan);
  run.announce([...plan.skipped, ...plan.feeds].map(({ name }) => name));
  for (const report of plan.skipped) run.add(report);
  // The copies of promoted objects go with their session, so another attempt starts with new ones.
  const work =
    job.settings.readFrom === 'target'
      ? retrying({ context, name: workspace.name }, () =>
          populateFromCopies(job, unreported(job, plan.feeds), inTarget),
        )
      : populateSchemas(job, plan.feeds);
  await work.catch((error: unknown) => failTheRest(job, plan.feeds, error));
}

function workspaceNamed({ catalog }: Project, name: string): Workspace {
  const workspace = catalog.workspaces.get(name);
  if (workspace) return workspace;
  const known = [...catalog.workspaces.keys()].join(', ') || 'none';
  throw new Failure(`There is no workspace "${name}". Add it under "workspaces" (defined: ${known}).`);
}

/** All that can stop the run before it writes. */
async function prepare(
  request: PopulateRequest,
  run: Run,
): Promise<{ job: Population; plan: PopulationPlan; inTarget: boolean }> {
  const { project, context, connections } = run;
  const workspace = workspaceNamed(project, request.workspace);
  const job: Population = {
    request,
    context,
    project,
    run,
    workspace,
    // A value given for the run is taken as it is, where the catalog's can refer to variables.
    settings: withOverrides(workspace.settings, { ...request, parameters: undefined }),
    parameters: new Parameters(project, request.parameters, run.time, workspace.settings.parameters),
    sandbox: workspace.connection === undefined ? project.target() : project.endpoint(workspace.connection),
  };
  run.report.target = describeEndpoint(job.sandbox);
  return retrying({ context, name: workspace.name, firstContact: true }, async () => {
    const plan = await planPopulation(job, connections);
    const inTarget = await refuseUsedSchemas(job, plan.snapshots, connections);
    return { job, plan: { ...plan, feeds: withoutCompleted(job, plan.feeds) }, inTarget };
  }).finally(() => connections.close());
}

/** A dry run begins too, which shows whether the login may record a run. */
async function begin({ request, run, workspace }: Population, { snapshots }: PopulationPlan): Promise<void> {
  try {
    await run.begin((session) => recordFirstUse(session, workspace.name), { firstContact: false });
  } catch (error) {
    if (!(error instanceof DatabaseFailure && error.code === NOT_PERMITTED)) throw error;
    const needs = 'CREATE on the database, to make schema _tidemark, and then the right to read and write its tables';
    throw new Failure(`${error.message} To record a run, the target's login needs ${needs}.`, { cause: error });
  }
  if (!request.dryRun) await saveFirstMetadata(run, snapshots);
}

async function populateSchemas(job: Population, feeds: Feed[], copies?: Copies): Promise<void> {
  for (const [schema, own] of groupBy(feeds, (feed) => feed.schema)) {
    await new SchemaPopulation(job, schema, own).populate(copies);
  }
}

async function populateFromCopies(job: Population, feeds: Feed[], inTarget: boolean): Promise<void> {
  const names = new Set(feeds.flatMap((feed) => [feed, ...feed.related]).map(({ object }) => object.name));
  const objects = [...names].flatMap((name) => job.loaded?.get(name) ?? []);
  const parameters = Object.fromEntries(objects.flatMap((object) => [...job.parameters.chosenFor(object)]));
  return withTemporaryPromotion({ run: job.run, parameters }, objects, ({ session, tables }) => {
    const fromCopy = (feed: Feed): Feed => {
      const copy = tables.get(feed.object.name);
      if (!copy) throw new Error(`${feed.object.name} was given no table to read.`);
      return { ...fromLoadedCopy(feed, copy), refusal: feed.refusal ?? whyStale(job, feed, copy) };
    };
    const related = new Map([...new Set(feeds.map((feed) => feed.related))].map((list) => [list, list.map(fromCopy)]));
    const copied = feeds.map((feed) => ({ ...fromCopy(feed), related: related.get(feed.related) ?? [] }));
    const isSandboxSession = inTarget && capabilitiesOf(job.sandbox).singleSession;
    return populateSchemas(job, copied, { session, isSandboxSession });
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
