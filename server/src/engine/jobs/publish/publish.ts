import { resolve } from 'node:path';
import { findConnector } from '../../../catalog/connections/connection-text';
import { resolveDestination } from '../../../catalog/connections/resolve-endpoint';
import { sourceObjectsIn } from '../../../catalog/diagnostics/diagnostic';
import type { CatalogObject } from '../../../catalog/model/model';
import { fillPath, pathParameters } from '../../../common/path-parameters';
import type { Endpoint } from '../../../db/common/connector';
import { UnconfirmedUpload } from '../../../db/common/upload';
import { Failure } from '../../../protocol/failure';
import type { JobRequests, JobResults } from '../../../protocol/jobs';
import type { ObjectReport } from '../../../protocol/runs';
import { neverLoaded } from '../../copies/readable-table';
import { withTemporaryPromotion } from '../../copies/temporary-promotion';
import { Parameters } from '../../read/parameters';
import { snapshotSchema } from '../../read/schema-snapshot';
import { withConnections } from '../../runtime/connections';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { objectReport, secondsSince } from '../../runtime/reports';
import { retrying } from '../../runtime/retry';
import { withRun, type Run } from '../../runtime/run';
import { oneObject, sourcesNamed } from '../../runtime/selection';
import { bindCondition, readCondition, type Condition } from './condition';
import { beginDraft } from './draft';
import { exportRows } from './export-rows';
import { formatOf, type Format } from './formats';

interface Publication {
  object: CatalogObject;
  format: Format;
  condition?: Condition;
  to: string | Endpoint;
}

export async function publish(request: JobRequests['publish'], context: JobContext): Promise<JobResults['publish']> {
  const project = await Project.open(context);
  const parameters = new Parameters(project, request.parameters, context.step?.runTime ?? new Date().toISOString());
  const to = destinationOf(request, project, parameters);
  const file = typeof to === 'string' ? to : to.name;
  const format = formatOf(file, request.raw === true);
  const object = await findObject(project, request.object, context);
  const condition = request.where === undefined ? undefined : readCondition(request.where, parameters, object);
  return withRun({ kind: 'publish', project, context }, async (run) => {
    const { name } = object;
    await begin(run, object);
    run.announce([name]);
    // An attempt has a draft and a session of its own, so nothing of a failed one reaches the file.
    const write = (): Promise<ObjectReport> => writeFile(run, { object, format, condition, to });
    const report = await run
      .attempt(name, () => retrying({ context: run.context, name }, write))
      .catch((cause: unknown) => {
        const isStopped = run.context.signal.aborted && !(cause instanceof UnconfirmedUpload);
        throw isStopped ? new Failure('Stopped. The file was not written.', { cause }) : cause;
      });
    run.report.objects.push(report);
    const { runId, environment, target } = run.report;
    return {
      runId,
      status: 'succeeded',
      environment,
      target,
      name,
      file,
      rows: report.read,
      warnings: report.warnings,
    };
  });
}

function destinationOf(
  { to, folder }: JobRequests['publish'],
  project: Project,
  values: Parameters,
): string | Endpoint {
  const isUrl = findConnector(to)?.destination !== undefined;
  // Parameters stand in a URL's path, and not in its settings.
  const end = isUrl && to.includes('?') ? to.indexOf('?') : to.length;
  const text = pathOf(to.slice(0, end), values, isUrl) + to.slice(end);
  return resolveDestination(text, project.catalog.connections, project) ?? resolve(folder ?? project.folder, text);
}

/** A value is one part of a name, so that it can't lead to another folder. */
function pathOf(written: string, parameters: Parameters, isUrl: boolean): string {
  const chosen = parameters.chosenFor({ where: { parameters: pathParameters(written) } });
  return fillPath(written, (name) => {
    // No Windows name has a colon.
    const time = parameters.builtIn.get(name.toLowerCase())?.toString().replaceAll(':', '-');
    const value = time ?? chosen.get(name.toLowerCase());
    if (value === undefined) {
      const message = `The path's parameter $${name} has no value. Write $name$ where letters follow it, and $$ for a plain $.`;
      throw new Failure(message, { detail: { code: 'missing-parameter', name } });
    }
    if (isUrl && /[?${]/.test(String(value))) {
      throw new Failure(`$${name} can't stand in an address. Give it a value with none of ? $ {.`);
    }
    if (typeof value === 'string' && /^(?!\.*$)[^\p{Cc}/\\:]+$/u.test(value)) return value;
    throw new Failure(`$${name} can't stand in a path. Give it one value that is more than dots, with none of / \\ :.`);
  });
}

/** A source is asked for its objects only when it has no metadata file yet. */
async function findObject(project: Project, selector: string, context: JobContext): Promise<CatalogObject> {
  const live = new Map(project.saved.metadata);
  await withConnections(context, 'yes', async (connections) => {
    for (const source of sourcesNamed(project.catalog, [selector])) {
      if (!live.has(source.name)) live.set(source.name, (await snapshotSchema(project, source, connections)).metadata);
    }
  });
  const analysis = project.analyseWith(live);
  const object = oneObject(analysis, selector);
  const errors = analysis.diagnostics.filter(
    ({ severity, scope }) =>
      severity === 'error' &&
      (scope.objects ? sourceObjectsIn(scope).includes(object.name) : scope.source === object.source.name),
  );
  if (errors.length > 0) throw new Failure(project.describe(errors));
  if (object.enabled) return object;
  throw new Failure(`${object.name} is disabled. To publish it, give it an entry under "objects" that is enabled.`);
}

/** A target is not set up just to say that it holds nothing. */
async function begin(run: Run, object: CatalogObject): Promise<void> {
  if (object.level === 'managed' && !(await run.targetHasState())) throw neverLoaded(object);
  await run.begin(() => Promise.resolve());
}

async function writeFile(run: Run, { object, format, condition, to }: Publication): Promise<ObjectReport> {
  const started = performance.now();
  const report = objectReport(object.name, 'succeeded');
  report.warnings.push(...(condition?.filter.problems.map(({ message }) => message) ?? []));
  const draft = await beginDraft(to, run.context.signal);
  try {
    await withTemporaryPromotion({ run }, [object], async ({ session, tables }) => {
      for (const table of tables.values()) {
        const bound = condition && bindCondition(condition, table);
        const { rows, guarded } = await exportRows(session, { table, format, condition: bound }, draft);
        report.read = rows;
        report.warnings.push(...table.warnings, ...(guarded > 0 ? [guardedWarning(guarded)] : []));
      }
    });
    run.context.signal.throwIfAborted();
    await draft.finish();
  } finally {
    await draft.discard();
  }
  return { ...report, seconds: secondsSince(started) };
}

function guardedWarning(count: number): string {
  const cells = count === 1 ? '1 cell' : `${count.toLocaleString('en')} cells`;
  return (
    `${cells} that a spreadsheet would run as a formula got a ' in front. ` +
    'To write the text unchanged, use --raw ("raw: true" in a batch).'
  );
}
