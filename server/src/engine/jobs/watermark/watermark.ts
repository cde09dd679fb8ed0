import { sourceObjectsIn } from '../../../catalog/diagnostics/diagnostic';
import type { CatalogObject, WatermarkKind } from '../../../catalog/model/model';
import { isFileSet } from '../../../catalog/model/strategies';
import type { Session } from '../../../db/common/session';
import type { Source } from '../../../db/common/source';
import { Failure, UsageFailure } from '../../../protocol/failure';
import type { JobRequests, WatermarkReport } from '../../../protocol/jobs';
import { quoteText } from '../../../sql/quote';
import { isBefore, parseWatermark } from '../../read/changes/watermarks';
import { isFile, type LoadPlan } from '../../read/plan';
import { planSourceRead } from '../../read/plan-work';
import { readInto } from '../../read/read-into';
import { STAGE } from '../../read/stage';
import { withConnections, type Connections } from '../../runtime/connections';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { oneObject, sourcesNamed } from '../../runtime/selection';
import { withExistingState } from '../../state/existing-state';
import { presentTable } from '../../state/former-table';
import { prepareTarget } from '../../state/schema';
import { lockTable, readTableState, writeTableState, type Marks, type TableState } from '../../state/tables';
import { columnOf } from '../../target/columns';
import type { TableName } from '../../target/inspect-table';
import { Script } from '../../target/script';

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

  let state: (TableState & { passedOver?: number }) | undefined;
  if (set === undefined) {
    state = await withExistingState(project.target(), context.signal, async (session) => {
      const name = await presentTable(session, object);
      return reset ? session.transaction(() => clear(session, name)) : readTableState(session, name);
    });
  } else {
    state = await withConnections(context, 'yes', (connections) => {
      const move = { ...request, text: set, kind: mark.kind, object, project, connections };
      return connections.targets.use(project.target(), (session) =>
        session.transaction(() => moveWatermark(session, move), { rollBack: request.dryRun }),
      );
    });
  }
  return {
    name: object.name,
    field: mark.field,
    watermark: state?.watermark ?? null,
    newest: state?.newest ?? null,
    passedOver: state?.passedOver,
    ...project.place,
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
  project: Project;
  connections: Connections;
}

async function moveWatermark(session: Session, move: Move): Promise<TableState & { passedOver?: number }> {
  const { object, kind } = move;
  const watermark = await parseWatermark(session, move.text, kind, object.source.timezone);
  await prepareTarget(session, []);
  const name = await presentTable(session, object);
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
  const rows = await connections.sources.use(plan.snapshot.endpoint, (source) =>
    countPassedOver(new Script(session), source, plan, saved, later),
  );
  if (move.yes || move.dryRun) return rows;
  throw new Failure(
    `A watermark of ${later} would pass over ${rows} ${rows === 1 ? 'row' : 'rows'} of ${object.name} that no load ` +
      'has read, and any that still come with an earlier value. Nothing was changed.',
    { detail: { code: 'unconfirmed' } },
  );
}

function findObject(project: Project, selector: string): CatalogObject {
  const unknown = sourcesNamed(project.catalog, [selector]).find(({ name }) => !project.saved.metadata.has(name));
  if (unknown)
    throw new Failure(`Source "${unknown.name}" has no metadata yet.`, {
      detail: { code: 'extract-needed', source: unknown.name },
    });
  const object = oneObject(project.analysis, selector);
  project.refuseErrors((about) => sourceObjectsIn(about).includes(object.name));
  return object;
}

/** Counts the source's rows that no load has reached, and that none would from `later` on. Call it in a transaction. */
async function countPassedOver(
  script: Script,
  source: Source,
  whole: LoadPlan,
  saved: Marks,
  later: string,
): Promise<number> {
  if (!whole.watermark) return 0;
  const { column } = whole.watermark;
  // A file's filter runs in the target, and needs the other fields there.
  const plan = isFile(whole) ? whole : { ...whole, columns: [{ ...column, override: undefined }], key: [] };
  await readInto({ source, script, plan, from: saved.watermark ?? undefined });
  const stamp = columnOf(undefined, column);
  const notLoaded = saved.newest === null ? '' : ` and ${stamp} > ${quoteText(saved.newest)}`;
  return script.count(`${STAGE} where ${stamp} < ${quoteText(later)}${notLoaded}`);
}
