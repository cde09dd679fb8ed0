/** Sets a source's log up, and drops it. These are the only jobs that write to a source. */
import { sourceObjectsIn } from '../../../catalog/diagnostics/diagnostic';
import type { CatalogSource } from '../../../catalog/model/model';
import { withHistory } from '../../../catalog/sources/gone-fields';
import type { LoggedObject } from '../../../db/common/change-log';
import type { Endpoint } from '../../../db/common/connector';
import { capabilitiesOf, describeEndpoint } from '../../../db/registry';
import { Failure, UsageFailure } from '../../../protocol/failure';
import type { LogReport, LogRequest } from '../../../protocol/operations';
import { changeLogOf, loggedObject } from '../../read/changes/source-log';
import { assignDescendants } from '../../read/plan';
import { snapshotSchema } from '../../read/schema-snapshot';
import { withConnections, type Connections } from '../../runtime/connections';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { sourcesNamed } from '../../runtime/selection';
import { followsLog, forgetLog, measureLog, readerName, readPositions, recordLog } from '../../state/logs';
import { prepareTarget, stateVersion } from '../../state/schema';

interface Job {
  project: Project;
  connections: Connections;
  source: CatalogSource;
  endpoint: Endpoint;
  /** The connection that runs the statements. */
  writer: Endpoint;
  reader: string;
}

type Outcome = Pick<LogReport, 'needs' | 'statements' | 'notes' | 'status'>;

export function logSetup(request: LogRequest, context: JobContext): Promise<LogReport> {
  return withLog(request, context, async (job) => {
    const { project, connections, source, endpoint, reader } = job;
    const objects = await loggedObjects(job);
    const found = await connections.inspect(endpoint, (opened) => changeLogOf(opened, reader).needs(objects));
    const needs = found.map(({ need, problem }) => ({ need, problem: problem ?? null }));
    if (needs.some(({ problem }) => problem !== null)) return { needs, statements: [], notes: [], status: 'failed' };
    const script = await connections.inspect(endpoint, (opened) => changeLogOf(opened, reader).setUpScript(objects));
    if (request.yes) {
      await connections.between(endpoint, project.target(), async (opened, target) => {
        // First, so that a target that refuses leaves nothing in the source.
        await target.transaction(() => prepareTarget(target, []));
        await apply(job, script.statements);
        const positions = await readPositions(
          target,
          reader,
          (project.analysis.objects.get(source.name) ?? []).filter(followsLog),
        );
        await recordLog(target, reader, await measureLog(changeLogOf(opened, reader), positions));
      });
    }
    return { needs, ...script, status: statusOf(script.statements, request) };
  });
}

export function logDrop(request: LogRequest, context: JobContext): Promise<LogReport> {
  return withLog(request, context, async (job) => {
    const { project, connections, endpoint, reader } = job;
    const script = await connections.inspect(endpoint, (opened) => changeLogOf(opened, reader).dropScript());
    if (request.yes) {
      await apply(job, script.statements);
      await connections.targets.use(project.target(), async (target) => {
        if ((await stateVersion(target)) === 0) return;
        await target.transaction(() => prepareTarget(target, []).then(() => forgetLog(target, reader)));
      });
    }
    return { needs: [], ...script, status: statusOf(script.statements, request) };
  });
}

function statusOf(statements: string[], { yes }: LogRequest): LogReport['status'] {
  if (statements.length === 0) return 'unchanged';
  return yes ? 'applied' : 'listed';
}

async function withLog(
  request: LogRequest,
  context: JobContext,
  work: (job: Job) => Promise<Outcome>,
): Promise<LogReport> {
  const project = await Project.open(context);
  const [source, ...others] = sourcesNamed(project.catalog, [request.source]);
  if (!source || others.length > 0) throw new UsageFailure(`"${request.source}" is not one source. Name one.`);
  const endpoint = project.endpoint(source.connection);
  if (!capabilitiesOf(endpoint).hasLog) {
    throw new Failure(
      `Source "${source.name}" has no log to read: only a PostgreSQL, MySQL or MariaDB server has. Use another loadStrategy.`,
    );
  }
  const writer = project.endpoint(request.connection ?? source.connection);
  return withConnections(context, request.yes ? 'yes' : 'in-memory', async (connections) => {
    const identityOf = (of: Endpoint): Promise<string> => connections.inspect(of, (opened) => opened.identity());
    if (writer.kind !== endpoint.kind || (await identityOf(writer)) !== (await identityOf(endpoint))) {
      throw new Failure(
        `Connection "${writer.name}" does not lead to the database of source "${source.name}". Name one that does.`,
      );
    }
    const reader = readerName(source, await connections.targets.use(project.target(), (target) => target.identity()));
    const outcome = await work({ project, connections, source, endpoint, writer, reader });
    return { source: source.name, connection: describeEndpoint(writer), ...outcome, ...project.place };
  });
}

/** As the source is now. Fails on any error of the catalog that would block one of them. */
async function loggedObjects({ project, connections, source }: Job): Promise<LoggedObject[]> {
  const snapshot = await snapshotSchema(project, source, connections, []);
  const live = withHistory(project.saved.metadata.get(source.name), snapshot.metadata);
  const analysis = project.analyseWith(new Map([[source.name, live]]));
  const all = analysis.objects.get(source.name) ?? [];
  const objects = all.filter(followsLog);
  if (objects.length === 0)
    throw new Failure(`No enabled object of source "${source.name}" has "loadStrategy: log". Set that on one first.`);
  const names = new Set(objects.map(({ name }) => name));
  const errors = analysis.diagnostics.filter(
    ({ severity, scope }) => severity === 'error' && sourceObjectsIn(scope).some((name) => names.has(name)),
  );
  if (errors.length > 0) throw new Failure(project.describe(errors));
  for (const { name, metadata, fields } of objects) {
    const denied = snapshot.live.get(metadata)?.denied;
    if (fields.some((field) => field.enabled && denied?.fields.includes(field.metadata.name)))
      throw new Failure(`Permission denied: connection "${source.connection}" may not read ${name}. ${denied?.remedy}`);
  }
  const descendants = assignDescendants(all);
  return objects.map((object) => loggedObject(object, descendants.get(object) ?? []));
}

function apply({ connections, writer, reader }: Job, statements: string[]): Promise<void> {
  return connections.sources.use(writer, (opened) => changeLogOf(opened, reader).apply(statements));
}
