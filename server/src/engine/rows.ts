import { targetName } from '../catalog';
import type { CatalogObject } from '../catalog/model';
import { databaseExists } from '../db/connect';
import { readCopyText } from '../db/copy-text';
import type { Endpoint } from '../db/endpoint';
import type { ReadRequest } from '../db/source';
import { Failure, UsageFailure } from '../protocol/failure';
import type { JobRequests, RowsReport } from '../protocol/jobs';
import { Connections } from './connections';
import type { JobContext } from './context';
import { assignDescendants } from './load/inheritance';
import { Parameters } from './load/parameters';
import { planLoad } from './load/plan';
import { Project } from './project';
import { oneObject, sourcesNamed } from './selection';
import { surveySource } from './survey';

const MAX_ROWS = 10_000;
const MAX_CHARACTERS = 1000;

interface Preview {
  endpoint: Endpoint;
  read: Omit<ReadRequest, 'format'>;
  key: string[];
}

/** One page of an object's rows, as a load would read them or as it left them. */
export async function rows(request: JobRequests['rows'], context: JobContext): Promise<RowsReport> {
  const { offset, limit } = request;
  if (![offset, limit].every(Number.isSafeInteger) || offset < 0 || limit < 1 || limit > MAX_ROWS) {
    throw new UsageFailure(`A page starts at row 0 or later and has 1 to ${MAX_ROWS} rows.`);
  }
  const project = await Project.open(context);
  const connections = new Connections(context.signal);
  try {
    const preview = request.from === 'source' ? sourcePreview : targetPreview;
    const { endpoint, read, key } = await preview(project, request.object, connections);
    // One row and one character over, to tell whether there are more.
    const page = { orderBy: key, offset, limit: limit + 1, characters: MAX_CHARACTERS + 1 };
    const found = await connections.sources.use(endpoint, (source) =>
      source.read({ ...read, page, format: 'text' }, ({ data }) => readCopyText(data)),
    );
    return {
      columns: read.fields.map(({ name, type }) => ({ name, type })),
      rows: found.slice(0, limit).map((row) => row.map((value) => value && cut(value))),
      more: found.length > limit,
      environment: project.environment,
      target: project.targetLabel(),
    };
  } finally {
    await connections.close();
  }
}

async function sourcePreview(project: Project, selector: string, connections: Connections): Promise<Preview> {
  const [source, ...others] = sourcesNamed(project.catalog, [selector]);
  if (!source || others.length > 0) throw new UsageFailure(`"${selector}" matches several sources. Name one.`);
  const survey = await surveySource(project, source, connections);
  const analysis = project.analyseWith(new Map([[source.name, survey.metadata]]));
  const object = oneObject(analysis, selector);
  if (!object.enabled) throw new Failure(`${object.name} is disabled, so it is never read. Enable it first.`);
  // An error may be an exclusion that no longer holds.
  const errors = analysis.diagnostics.filter(
    (it) => it.severity === 'error' && it.scope.objects?.includes(object.name),
  );
  if (errors.length > 0) throw new Failure(project.describe(errors));
  const descendants = assignDescendants(analysis.objects.get(source.name) ?? []).get(object) ?? [];
  const parameters = new Parameters(project, undefined, new Date().toISOString());
  const { columns, condition, timezone } = planLoad(object, survey, descendants, parameters, { selectors: [] });
  const fields = columns.map(({ field }) => field);
  const read = { object: object.metadata, fields, descendants, condition, timezone, options: object.options };
  return { endpoint: survey.endpoint, read, key: object.key };
}

async function targetPreview(project: Project, selector: string, connections: Connections): Promise<Preview> {
  const object = oneObject(project.analysis, selector);
  const endpoint = project.target();
  if (!databaseExists(endpoint)) throw notLoaded(project, object);
  const { metadata } = await connections.sources.use(endpoint, (target) => target.describe());
  const table = metadata.objects.find(({ schema, name }) => schema === object.source.schema && name === object.table);
  if (!table) throw notLoaded(project, object);
  const hidden = new Set(object.fields.filter(({ enabled }) => !enabled).map((it) => targetName(it.metadata.name)));
  const fields = table.fields.filter(({ name }) => !hidden.has(name));
  const key = object.key.map(targetName).filter((name) => fields.some((field) => field.name === name));
  return { endpoint, read: { object: table, fields, descendants: [], options: {} }, key };
}

function notLoaded(project: Project, object: CatalogObject): Failure {
  return new Failure(`${object.name} has not been loaded into ${project.targetLabel()} yet. Load it first.`);
}

function cut(value: string): string {
  const characters = Array.from(value);
  return characters.length > MAX_CHARACTERS ? `${characters.slice(0, MAX_CHARACTERS).join('')}…` : value;
}
