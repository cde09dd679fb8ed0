import { levelRefusal } from '../../../catalog/sources/levels';
import type { Session } from '../../../db/common/session';
import { withSession } from '../../../db/connect';
import type { CatalogChange } from '../../../protocol/edits';
import { Failure, UsageFailure, type Explained } from '../../../protocol/failure';
import type { Level, LevelMove, LevelReport, LevelRequests } from '../../../protocol/levels';
import type { ObjectReport } from '../../../protocol/runs';
import { managedErrors } from '../../copies/managed-checks';
import type { JobContext } from '../../runtime/context';
import { planCatalogEdit } from '../../runtime/edit-catalog';
import { Project } from '../../runtime/project';
import { objectReport } from '../../runtime/reports';
import { withRun } from '../../runtime/run';
import { lockControl, NOT_A_MEMBER, prepareControl, readControl } from '../../state/control';
import {
  enrol,
  isLower,
  readLocks,
  readStandings,
  recordLocks,
  refuseRelocking,
  type Locks,
  type Standing,
} from '../../state/levels';
import { recoverPromotions } from '../../state/promotions';
import { prepareTarget } from '../../state/schema';
import { MISOWNED, sourceLevel } from '../../state/settle-levels';
import { selectForLevel, type LevelSelection } from './level-selection';
import { applyMove, planMoves, type PlannedMove } from './moves';

interface Change {
  request: LevelRequests['level'];
  context: JobContext;
  project: Project;
  selection: LevelSelection;
}

interface Plan {
  locks: Locks;
  standings: Standing[];
  moves: PlannedMove[];
  /** Why it cannot go ahead. */
  obstacle: Explained | undefined;
}

/** `promoted` are the moves in the report whose objects now need a load. */
export async function changeLevel(
  request: LevelRequests['level'],
  context: JobContext,
): Promise<{ report: LevelReport; promoted: PlannedMove[] }> {
  if (request.selectors.length === 0) throw new UsageFailure('Name the objects or sources whose level is to change.');
  const project = await Project.open(context);
  const refusal = levelRefusal(project.catalog.levels, request.level);
  if (refusal) throw new Failure(refusal);
  const selection = await selectForLevel(project, request.selectors, context);
  const { moves, obstacle } = await changeLevels({ request, context, project, selection });
  const error = obstacle?.message ?? null;
  const report: LevelReport = {
    runId: null,
    status: error ? 'failed' : 'succeeded',
    error,
    failure: obstacle?.failure,
    ...project.place,
    objects: [...moves.map((move) => move.report), ...exemptions(selection, request.level)],
  };
  if (error) for (const move of report.objects) move.status = move.error ? 'failed' : 'skipped';
  const promoted = moves.filter(({ object, report: { from, to } }) => object.enabled && isLower(from, to));
  return { report, promoted: error || request.preview ? [] : promoted };
}

async function changeLevels(change: Change): Promise<Plan> {
  const { request } = change;
  if (request.preview || !request.yes) {
    const preview = await inTarget(change, (session) => planChange(session, change, false), { rollBack: true });
    if (request.preview || preview.obstacle) return preview;
  }
  const { project, context } = change;
  return withRun({ kind: 'level', project, context }, async (run) => {
    const running = { ...change, context: run.context };
    const done = await run.attempt(request.selectors.join(', '), () =>
      inTarget(running, async (session) => {
        const plan = await planChange(session, running, true);
        if (!plan.obstacle) await applyChange(session, running, plan);
        return plan;
      }),
    );
    if (done.obstacle) run.report.error = done.obstacle.message;
    else run.report.objects = done.moves.map(({ report }) => recordOf(report));
    return done;
  });
}

function recordOf({ name, from, to, removes, warnings }: LevelMove): ObjectReport {
  const changes = from === to ? [] : [`${from} to ${to}`, ...removes.map((phrase) => `removed ${phrase}`)];
  return { ...objectReport(name, 'succeeded'), changes, warnings };
}

async function inTarget(
  { request, context, project }: Change,
  work: (session: Session) => Promise<Plan>,
  options?: { rollBack: boolean },
): Promise<Plan> {
  const create = request.preview ? 'in-memory' : 'yes';
  return withSession(project.target(), { signal: context.signal, create }, async (session) => {
    await recoverPromotions(session);
    return session.transaction(() => work(session), options);
  });
}

async function planChange(session: Session, { request, project, selection }: Change, lock: boolean): Promise<Plan> {
  await prepareTarget(session, []);
  if (lock) await lockControl(session);
  const control = await readControl(session);
  if (!control.mayChange) throw new Failure(`${NOT_A_MEMBER} Ask a member to make this change.`);
  const locks = await readLocks(session, control);
  refuseRelocking(locks, project.catalog.levels);
  const standings = (await readStandings(session, control, selection.objects)).filter(
    ({ object, recorded }) => object.enabled || recorded !== undefined || selection.named.has(object),
  );
  if (standings.length + selection.sources.length === 0) {
    throw new Failure('No selected object is enabled. Enable one, or name it exactly.');
  }
  const moves = await planMoves(session, standings, request.level, lock);
  for (const { object, report } of moves) {
    if (report.to === 'managed' && report.from !== 'managed') report.error ??= managedErrors(project, object);
  }
  return {
    locks,
    standings,
    moves,
    obstacle: obstacleTo(
      moves.map(({ report }) => report),
      request,
    ),
  };
}

function obstacleTo(moves: LevelMove[], { yes, preview }: Change['request']): Explained | undefined {
  const blocked = moves.flatMap(({ name, error }) => (error ? `${name}: ${error}` : []));
  if (blocked.length > 0) return { message: `${blocked.join('\n')}\nNothing was changed.` };
  if (yes || preview || !moves.some(({ from, to }) => isLower(to, from))) return undefined;
  return {
    message: 'A demotion removes what the lower level does not keep. Nothing was changed.',
    failure: { code: 'unconfirmed' },
  };
}

/**
 * The file is written last, but before the commit. If writing fails, the target rolls back; if the commit fails, the
 * change is as good as typed, and a typed demotion removes nothing.
 */
async function applyChange(session: Session, change: Change, { locks, standings, moves }: Plan): Promise<void> {
  const { request, context, project, selection } = change;
  const edit = await planCatalogEdit(project, selection.analysis, catalogChanges(change, moves));
  if ((await prepareControl(session)).misowned) context.emit({ type: 'notice', message: MISOWNED });
  const settings = { ...project.catalog.levels, lockToManaged: locks.lockToManaged && request.level === 'managed' };
  await recordLocks(session, settings, request.reason ?? null);
  for (const move of moves) await applyMove(session, move, request.reason);
  await enrol(
    session,
    standings.flatMap((standing) => [
      sourceLevel(standing, settings),
      { subject: standing.object.name, level: request.level, reason: request.reason ?? 'First level' },
    ]),
  );
  await edit.write();
}

function catalogChanges({ request: { level: value }, selection }: Change, moves: PlannedMove[]): CatalogChange[] {
  const own = moves.map(({ object }) => object).filter((object) => !selection.inheriting.has(object));
  return [
    ...selection.sources.map(({ name }): CatalogChange => ({ kind: 'key', path: ['sources', name, 'level'], value })),
    ...own.map(({ name, source }): CatalogChange => ({
      kind: 'object',
      source: source.name,
      object: name,
      setting: ['level'],
      value,
    })),
  ];
}

function exemptions({ exempt }: LevelSelection, to: Level): LevelMove[] {
  const warnings = ['It has a level of its own, which it keeps. Name the object to change that.'];
  return exempt
    .filter((object) => object.level !== to)
    .map(({ name, level: own }) => ({
      name,
      from: own,
      to: own,
      removes: [],
      status: 'skipped',
      error: null,
      warnings,
    }));
}
