import { levelRefusal } from '../../catalog/levels';
import { openSession } from '../../db/connect';
import type { Session } from '../../db/session';
import type { CatalogChange } from '../../protocol/edits';
import { Failure, messageOf, UsageFailure } from '../../protocol/failure';
import type { ObjectReport } from '../../protocol/jobs';
import type { Level, LevelMove, LevelReport, LevelRequests } from '../../protocol/levels';
import type { JobContext } from '../context';
import { planCatalogEdit } from '../edit-catalog';
import { withHeartbeat } from '../live/heartbeat';
import { load } from '../load/load';
import { Project } from '../project';
import { objectReport, Run } from '../run';
import { prepareTarget } from '../state/schema';
import { lockControl, NOT_A_MEMBER, prepareControl, readControl } from './control';
import { isLower, readStandings, type Standing } from './in-force';
import { selectForLevel, type LevelSelection } from './level-selection';
import { readLocks, recordLocks, refuseRelocking, type Locks } from './locks';
import { managedErrors } from './managed-checks';
import { applyMove, planMoves, type PlannedMove } from './moves';
import { enrol } from './records';
import { MISOWNED, sourceLevel } from './settle';
import { recoverPromotions } from './temporary-promotion';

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
  error: string | null;
}

export async function level(request: LevelRequests['level'], context: JobContext): Promise<LevelReport> {
  if (request.selectors.length === 0) throw new UsageFailure('Name the objects or sources whose level is to change.');
  const project = await Project.open(context);
  const refusal = levelRefusal(project.catalog.levels, request.level);
  if (refusal) throw new Failure(refusal);
  const selection = await selectForLevel(project, request.selectors, context);
  const { moves, error } = await changeLevels({ request, context, project, selection });
  const report: LevelReport = {
    runId: null,
    status: error ? 'failed' : 'succeeded',
    error,
    environment: project.environment,
    target: project.targetLabel(),
    objects: [...moves.map((move) => move.report), ...exemptions(selection, request.level)],
  };
  if (error) for (const move of report.objects) move.status = move.error ? 'failed' : 'skipped';
  else if (!request.preview) await loadPromoted(moves, report, context);
  return report;
}

async function changeLevels(change: Change): Promise<Plan> {
  const { request } = change;
  if (request.preview || !request.yes) {
    const preview = await inTarget(change, (session) => planChange(session, change, false), { rollBack: true });
    if (request.preview || preview.error) return preview;
  }
  // A heartbeat of its own, since the load of a promotion is another run.
  return withHeartbeat(change.context, (context) => changeAsRun({ ...change, context }));
}

async function changeAsRun(change: Change): Promise<Plan> {
  const { request, project, context } = change;
  const run = new Run('level', project, context);
  try {
    const done = await inTarget(change, async (session) => {
      const plan = await planChange(session, change, true);
      if (!plan.error) await applyChange(session, change, plan);
      return plan;
    });
    run.report.error = done.error;
    if (!done.error) run.report.objects = done.moves.map(({ report }) => recordOf(report));
    return done;
  } catch (error) {
    run.report.objects.push(run.failure(request.selectors.join(', '), error));
    throw error;
  } finally {
    run.finish();
    await run.recordInHistory();
  }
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
  const session = await openSession(project.target(), { signal: context.signal, create });
  try {
    await recoverPromotions(session);
    return await session.transaction(() => work(session), options);
  } finally {
    await session.close();
  }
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
    error: obstacle(
      moves.map(({ report }) => report),
      request,
    ),
  };
}

function obstacle(moves: LevelMove[], { yes, preview }: Change['request']): string | null {
  const blocked = moves.flatMap(({ name, error }) => (error ? `${name}: ${error}` : []));
  if (blocked.length > 0) return `${blocked.join('\n')}\nNothing was changed.`;
  if (yes || preview || !moves.some(({ from, to }) => isLower(to, from))) return null;
  return 'A demotion removes what the lower level does not keep. Nothing was changed; add --yes to go ahead.';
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

/** The new level stands even if its load fails, so the next load makes up for it. */
async function loadPromoted(moves: PlannedMove[], report: LevelReport, context: JobContext): Promise<void> {
  const promoted = moves.filter(({ object, report: { from, to } }) => object.enabled && isLower(from, to));
  if (promoted.length === 0) return;
  const unfinished = 'The level was changed, but its load did not succeed. Mend the cause and run "tidemark load".';
  try {
    const run = await load({ selectors: promoted.map(({ object }) => object.name) }, context);
    const results = new Map(run.objects.map((object) => [object.name, object]));
    for (const { object, report: move } of promoted) {
      const result = results.get(object.name) ?? results.get(object.source.name);
      if (result) Object.assign(move, { status: result.status, error: result.error, warnings: result.warnings });
    }
    report.runId = run.runId;
    if (run.status === 'failed' || run.status === 'aborted')
      Object.assign(report, { status: run.status, error: unfinished });
  } catch (error) {
    context.trace?.(error);
    for (const { report: move } of promoted) Object.assign(move, { status: 'failed', error: messageOf(error) });
    Object.assign(report, { status: 'failed', error: unfinished });
  }
}
