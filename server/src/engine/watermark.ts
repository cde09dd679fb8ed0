import { sourceObjectsIn } from '../catalog/diagnostic';
import { isFileSet } from '../catalog/file-sets';
import type { CatalogObject } from '../catalog/model';
import { openSession } from '../db/connect';
import { Failure, UsageFailure } from '../protocol/failure';
import type { JobRequests, WatermarkReport } from '../protocol/jobs';
import type { JobContext } from './context';
import { parseWatermark } from './load/watermarks';
import { Project } from './project';
import { oneObject, sourcesNamed } from './selection';
import { withExistingState } from './state/existing-state';
import { prepareTarget } from './state/schema';
import { lockTable, readTableState, writeTableState, type TableName, type TableState } from './state/tables';
import type { Session } from '../db/session';

export async function watermark(request: JobRequests['watermark'], context: JobContext): Promise<WatermarkReport> {
  const { set, reset } = request;
  if (set !== undefined && reset) throw new UsageFailure('Give either --set or --reset, not both.');
  const project = await Project.open(context);
  const object = findObject(project, request.object);
  const { watermark: mark } = object;
  if (isFileSet(object) && !mark) {
    throw new Failure(`${object.name} goes by which files changed, not by a watermark. "load --full" reads them all.`);
  }
  if (!mark) throw new Failure(`${object.name} has no watermark. Set "watermark" on it in the catalog.`);
  const name = { schema: object.source.schema, table: object.table };

  let state: TableState | undefined;
  if (set === undefined) {
    state = await withExistingState(project.target(), context.signal, (session) =>
      reset ? session.transaction(() => replace(session, name, null)) : readTableState(session, name),
    );
  } else {
    const session = await openSession(project.target(), { signal: context.signal, create: 'yes' });
    try {
      state = await session.transaction(async () => {
        const value = await parseWatermark(session, set, mark.kind, object.source.timezone);
        await prepareTarget(session, []);
        return replace(session, name, value);
      });
    } finally {
      await session.close();
    }
  }
  return {
    name: object.name,
    field: mark.field,
    watermark: state?.watermark ?? null,
    newest: state?.newest ?? null,
    environment: project.environment,
    target: project.targetLabel(),
  };
}

async function replace(session: Session, name: TableName, value: string | null): Promise<TableState> {
  await lockTable(session, name);
  const { lastLoad } = await readTableState(session, name);
  const state = { watermark: value, newest: null, lastLoad: lastLoad && { ...lastLoad, cursor: undefined } };
  await writeTableState(session, name, state);
  return state;
}

function findObject(project: Project, selector: string): CatalogObject {
  const unknown = sourcesNamed(project.catalog, [selector]).find(({ name }) => !project.saved.metadata.has(name));
  if (unknown) throw new Failure(`Source "${unknown.name}" has no metadata yet. Run "tidemark extract" first.`);
  const object = oneObject(project.analysis, selector);
  project.refuseErrors((about) => sourceObjectsIn(about).includes(object.name));
  return object;
}
