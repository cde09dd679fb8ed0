import { targetName } from '../catalog';
import type { FieldMetadata } from '../catalog/metadata';
import type { CatalogObject } from '../catalog/model';
import { databaseExists } from '../db/connect';
import { readCopyText } from '../db/copy-text';
import type { Endpoint } from '../db/endpoint';
import type { Value } from '../db/session';
import type { ReadRequest, Source } from '../db/source';
import { Failure, UsageFailure } from '../protocol/failure';
import type { JobRequests, RowsReport } from '../protocol/jobs';
import { Connections } from './connections';
import type { JobContext } from './context';
import { cutText } from './cut-text';
import { disabledAmong } from './drift/held-fields';
import { columnOf, LOADED_AT, ROW_HASH } from './load/columns';
import { incomingColumns } from './load/overrides';
import type { LoadPlan } from './load/plan';
import { RejectedRows } from './load/rejected-rows';
import { Script } from './load/script';
import { createStage, isFile, STAGE } from './load/stage';
import { transfer } from './load/transfer';
import { Project } from './project';
import { oneObject } from './selection';
import { planSourceRead } from './source-read';
import { withExistingState } from './state/existing-state';
import { readTableState } from './state/tables';

const MAX_ROWS = 10_000;
const MAX_CHARACTERS = 1000;

type Page = NonNullable<ReadRequest['page']>;

interface Preview {
  fields: FieldMetadata[];
  read(page: Omit<Page, 'orderBy'>): Promise<Value[][]>;
}

/** One page of an object's rows, as a load would read them or as it left them. */
export async function rows(request: JobRequests['rows'], context: JobContext): Promise<RowsReport> {
  const { offset, limit } = request;
  checkPage(request);
  const project = await Project.open(context);
  const connections = new Connections(context.signal, 'in-memory');
  try {
    const preview = request.from === 'source' ? sourcePreview : targetPreview;
    const { fields, read } = await preview(project, request.object, connections);
    // One row and one character over, to tell whether there are more.
    const found = await read({ offset, limit: limit + 1, characters: MAX_CHARACTERS + 1 });
    return {
      columns: fields.map(({ name, type }) => ({ name, type })),
      rows: found.slice(0, limit).map((row) => row.map((value) => value && cutText(value, MAX_CHARACTERS))),
      more: found.length > limit,
      environment: project.environment,
      target: project.targetLabel(),
    };
  } finally {
    await connections.close();
  }
}

export function checkPage({ offset, limit }: { offset: number; limit: number }): void {
  if (![offset, limit].every(Number.isSafeInteger) || offset < 0 || limit < 1 || limit > MAX_ROWS) {
    throw new UsageFailure(`A page starts at row 0 or later and has 1 to ${MAX_ROWS} rows.`);
  }
}

async function sourcePreview(project: Project, selector: string, connections: Connections): Promise<Preview> {
  const plan = await planSourceRead(project, selector, connections);
  const { object, survey, descendants } = plan;
  const fields = plan.columns.map(({ field }) => field);
  if (isFile(plan) && plan.condition !== undefined) {
    return { fields, read: (page) => filteredFilePage(project, plan, page, connections) };
  }
  const { condition } = plan;
  const read = {
    object: object.metadata,
    fields,
    descendants,
    condition,
    timezone: object.source.timezone,
    options: object.options,
  };
  return pagesOf(survey.endpoint, read, object.key, connections);
}

function pagesOf(
  endpoint: Endpoint,
  read: Omit<ReadRequest, 'format'>,
  orderBy: string[],
  connections: Connections,
): Preview {
  return {
    fields: read.fields,
    read: (page) =>
      connections.sources.use(endpoint, (source) =>
        source.read({ ...read, page: { ...page, orderBy }, format: 'text' }, ({ data }) => readCopyText(data)),
      ),
  };
}

/** Only the target can apply a file's filter, so the file is staged there as for a load, and that is rolled back. */
function filteredFilePage(
  project: Project,
  plan: LoadPlan,
  { offset, limit, characters }: Omit<Page, 'orderBy'>,
  connections: Connections,
): Promise<Value[][]> {
  const stageAndRead = async (source: Source, script: Script): Promise<Value[][]> => {
    const rejects = new RejectedRows('', plan.object.name, []);
    const incoming = await incomingColumns(script, plan);
    await createStage(script, plan);
    await transfer({ source, script, plan, incoming, rejects, progress: () => undefined }, STAGE).finally(() =>
      rejects.discard(),
    );
    const values = plan.columns.map((column) => `left(${columnOf(undefined, column)}::text, ${characters})`);
    const { rows: found } = await script.session.query<{ row: string }>(
      `select to_json(array[${values.join(', ')}]) as row from ${STAGE} order by ctid offset ${offset} limit ${limit}`,
    );
    return found.map(({ row }) => JSON.parse(row) as Value[]);
  };
  return connections.sources.use(plan.survey.endpoint, (source) =>
    connections.targets.use(project.target(), (target) =>
      target.transaction(() => stageAndRead(source, new Script(target)), { rollBack: true }),
    ),
  );
}

async function targetPreview(project: Project, selector: string, connections: Connections): Promise<Preview> {
  const object = oneObject(project.analysis, selector);
  const endpoint = project.target();
  if (!databaseExists(endpoint)) throw notLoaded(project, object);
  const { metadata } = await connections.sources.use(endpoint, (target) => target.describe());
  const table = metadata.objects.find(({ schema, name }) => schema === object.source.schema && name === object.table);
  if (!table) throw notLoaded(project, object);
  const hidden = new Set(await disabledColumns(project, object, table.fields));
  const fields = table.fields.filter(({ name }) => !hidden.has(name));
  const key = object.key.map(targetName).filter((name) => fields.some((field) => field.name === name));
  return pagesOf(endpoint, { object: table, fields, descendants: [], options: {} }, key, connections);
}

async function disabledColumns(project: Project, object: CatalogObject, columns: FieldMetadata[]): Promise<string[]> {
  if (object.fields.every(({ enabled }) => enabled)) return [];
  const state = await withExistingState(project.target(), undefined, (session) =>
    readTableState(session, { schema: object.source.schema, table: object.table }),
  );
  const fields = columns.map(({ name }) => name).filter((name) => name !== LOADED_AT && name !== ROW_HASH);
  return disabledAmong({ fields, excluded: state?.lastLoad?.excluded ?? [] }, object);
}

function notLoaded(project: Project, object: CatalogObject): Failure {
  return new Failure(`${object.name} has not been loaded into ${project.targetLabel()} yet. Load it first.`);
}
