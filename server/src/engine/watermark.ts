import { sourceObjectsIn } from '../catalog/diagnostic';
import { isFileSet } from '../catalog/file-sets';
import type { CatalogObject, WatermarkKind } from '../catalog/model';
import type { Session } from '../db/session';
import { Failure, UsageFailure } from '../protocol/failure';
import type { JobRequests, WatermarkReport } from '../protocol/jobs';
import { Connections } from './connections';
import type { JobContext } from './context';
import { countPassedOver } from './load/passed-over';
import { Script } from './load/script';
import { isBefore, parseWatermark } from './load/watermarks';
import { Project } from './project';
import { oneObject, sourcesNamed } from './selection';
import { planSourceRead } from './source-read';
import { withExistingState } from './state/existing-state';
import { prepareTarget } from './state/schema';
import { lockTable, readTableState, writeTableState, type TableName, type TableState } from './state/tables';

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

  let state: (TableState & { passedOver?: number }) | undefined;
  if (set === undefined) {
    state = await withExistingState(project.target(), context.signal, (session) =>
      reset ? session.transaction(() => clear(session, name)) : readTableState(session, name),
    );
  } else {
    const connections = new Connections(context.signal);
    const move = { ...request, text: set, kind: mark.kind, object, name, project, connections };
    state = await connections.targets
      .use(project.target(), (session) =>
        session.transaction(() => moveWatermark(session, move), { rollBack: request.dryRun }),
      )
      .finally(() => connections.close());
  }
  return {
    name: object.name,
    field: mark.field,
    watermark: state?.watermark ?? null,
    newest: state?.newest ?? null,
    passedOver: state?.passedOver,
    environment: project.environment,
    target: project.targetLabel(),
  };
}

async function clear(session: Session, name: TableName): Promise<TableState> {
  await lockTable(session, name);
  const { lastLoad } = await readTableState(session, name);
  const state = { watermark: null, newest: null, lastLoad: lastLoad && { ...lastLoad, cursor: undefined } };
  await writeTableState(session, name, state);
  return state;
}

interface Move extends Pick<JobRequests['watermark'], 'yes' | 'dryRun'> {
  text: string;
  kind: WatermarkKind;
  object: CatalogObject;
  name: TableName;
  project: Project;
  connections: Connections;
}

async function moveWatermark(session: Session, move: Move): Promise<TableState & { passedOver?: number }> {
  const { object, name, kind } = move;
  const watermark = await parseWatermark(session, move.text, kind, object.source.timezone);
  await prepareTarget(session, []);
  await lockTable(session, name);
  const saved = await readTableState(session, name);
  const isLater = saved.watermark === null || (await isBefore(session, saved.watermark, watermark, kind));
  const passedOver = isLater ? await confirmPassingOver(session, move, saved, watermark) : undefined;

  const guard = saved.lastLoad?.guard;
  const keepsFloor = guard?.floor === undefined || (await isBefore(session, guard.floor, watermark, kind));
  const lastLoad = saved.lastLoad && {
    ...saved.lastLoad,
    cursor: undefined,
    firstRows: undefined,
    guard: keepsFloor ? guard : { ...guard, floor: watermark },
  };
  const state = { watermark, newest: isLater ? null : saved.newest, lastLoad };
  await writeTableState(session, name, state);
  return { ...state, passedOver };
}

async function confirmPassingOver(session: Session, move: Move, saved: TableState, later: string): Promise<number> {
  const { object, project, connections } = move;
  const plan = await planSourceRead(project, object.name, connections);
  const rows = await connections.sources.use(plan.survey.endpoint, (source) =>
    countPassedOver(new Script(session), source, plan, saved, later),
  );
  if (move.yes || move.dryRun) return rows;
  throw new Failure(
    `A watermark of ${later} would pass over ${rows} ${rows === 1 ? 'row' : 'rows'} of ${object.name} that no load ` +
      'has read, and any that still come with an earlier value. Nothing was changed. To go ahead, add --yes.',
  );
}

function findObject(project: Project, selector: string): CatalogObject {
  const unknown = sourcesNamed(project.catalog, [selector]).find(({ name }) => !project.saved.metadata.has(name));
  if (unknown) throw new Failure(`Source "${unknown.name}" has no metadata yet. Run "tidemark extract" first.`);
  const object = oneObject(project.analysis, selector);
  project.refuseErrors((about) => sourceObjectsIn(about).includes(object.name));
  return object;
}
