import type { CatalogObject } from '../../../catalog/model/model';
import { columnFor } from '../../../catalog/model/target-names';
import { hasMasks } from '../../../catalog/sources/spread-masks';
import { cutText } from '../../../common/cut-text';
import { readCopyText } from '../../../db/common/copy-text';
import type { FieldMetadata } from '../../../db/common/metadata';
import type { Value } from '../../../db/common/session';
import type { ReadRequest, Source } from '../../../db/common/source';
import { databaseExists } from '../../../db/connect';
import { Failure } from '../../../protocol/failure';
import type { JobRequests } from '../../../protocol/jobs';
import type { RowsReport } from '../../../protocol/runs';
import { refuseUnmaskedCopy } from '../../masks/stored-masks';
import { isFile, type LoadPlan } from '../../read/plan';
import { planSourceRead } from '../../read/plan-work';
import { readInto, readPage } from '../../read/read-into';
import { STAGE } from '../../read/stage';
import { withConnections, type Connections } from '../../runtime/connections';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { checkPage, oneObject } from '../../runtime/selection';
import { withExistingState } from '../../state/existing-state';
import { refuseOtherTableName } from '../../state/former-table';
import { fieldsByColumn, heldColumns, withLoadedNames } from '../../state/held-columns';
import { disabledAmong } from '../../state/held-fields';
import { readTableState, type LastLoad } from '../../state/tables';
import { columnOf, OWN_COLUMNS } from '../../target/columns';
import { Script } from '../../target/script';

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
  return withConnections(context, 'in-memory', async (connections) => {
    const preview = request.from === 'source' ? sourcePreview : targetPreview;
    const { fields, read } = await preview(project, request.object, connections);
    // One row and one character over, to tell whether there are more.
    const found = await read({ offset, limit: limit + 1, characters: MAX_CHARACTERS + 1 });
    return {
      columns: fields.map(({ name, type }) => ({ name, type })),
      rows: found.slice(0, limit).map((row) => row.map((value) => value && cutText(value, MAX_CHARACTERS))),
      more: found.length > limit,
      ...project.place,
    };
  });
}

async function sourcePreview(project: Project, selector: string, connections: Connections): Promise<Preview> {
  const plan = await planSourceRead(project, selector, connections);

  const fields = plan.columns.map(({ field }) => field);
  if (isFile(plan) && plan.condition !== undefined) {
    return { fields, read: (page) => filteredFilePage(project, plan, page, connections) };
  }
  const read: Preview['read'] = (page) =>
    connections.sources.use(plan.snapshot.endpoint, (source) =>
      readPage(source, plan, { ...page, orderBy: plan.object.key }),
    );
  return { fields, read };
}

/** Only the target can apply a file's filter, so the file is staged there as for a load, and that is rolled back. */
function filteredFilePage(
  project: Project,
  plan: LoadPlan,
  { offset, limit, characters }: Omit<Page, 'orderBy'>,
  connections: Connections,
): Promise<Value[][]> {
  const stageAndRead = async (source: Source, script: Script): Promise<Value[][]> => {
    await readInto({ source, script, plan });
    const values = plan.columns.map((column) => `left(${columnOf(undefined, column)}::text, ${characters})`);
    const { rows: found } = await script.session.query<{ row: string }>(
      `select to_json(array[${values.join(', ')}]) as row from ${STAGE} order by ctid offset ${offset} limit ${limit}`,
    );
    return found.map(({ row }) => JSON.parse(row) as Value[]);
  };
  return connections.between(plan.snapshot.endpoint, project.target(), (source, target) =>
    target.transaction(() => stageAndRead(source, new Script(target)), { rollBack: true }),
  );
}

async function targetPreview(project: Project, selector: string, connections: Connections): Promise<Preview> {
  const object = oneObject(project.analysis, selector);
  const endpoint = project.target();
  if (!(await databaseExists(endpoint))) throw notLoaded(project, object);
  const { metadata } = await connections.sources.use(endpoint, (target) => target.describe());
  const table = metadata.objects.find(({ schema, name }) => schema === object.source.schema && name === object.table);
  if (!table) await withExistingState(endpoint, undefined, (session) => refuseOtherTableName(session, object));
  if (!table) throw notLoaded(project, object);
  if (hasMasks(object)) await withExistingState(endpoint, undefined, (session) => refuseUnmaskedCopy(session, object));
  const state = await withExistingState(endpoint, undefined, (session) =>
    readTableState(session, { schema: object.source.schema, table: object.table }),
  );
  const last = state?.lastLoad ?? null;
  const hidden = new Set(disabledColumns(object, last, table.fields));
  const named = withLoadedNames(object, last);
  const fields = table.fields.filter(({ name }) => !hidden.has(name));
  const key = object.key
    .map((name) => columnFor(named, name))
    .filter((name) => fields.some((field) => field.name === name));
  const request = { object: table, fields, descendants: [], options: {}, format: 'text' as const };
  const read: Preview['read'] = (page) =>
    connections.sources.use(endpoint, (source) =>
      source.read({ ...request, page: { ...page, orderBy: key } }, ({ data }) => readCopyText(data)),
    );
  return { fields, read };
}

function disabledColumns(object: CatalogObject, last: LastLoad | null, columns: FieldMetadata[]): string[] {
  const fieldOf = fieldsByColumn(last);
  const held = new Set(last ? heldColumns(last).map(({ column }) => column) : []);
  const names = columns.map(({ name }) => name).filter((name) => held.has(name) || !OWN_COLUMNS.includes(name));
  const disabled = disabledAmong({ fields: names.map(fieldOf), excluded: last?.excluded ?? [] }, object);
  return names.filter((name) => disabled.includes(fieldOf(name)));
}

function notLoaded(project: Project, object: CatalogObject): Failure {
  return new Failure(`${object.name} has not been loaded into ${project.targetLabel()} yet. Load it first.`);
}
