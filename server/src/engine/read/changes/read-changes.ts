/** One load's read: all rows, those written since, a range, or those from the watermark on with any that came late. */
import { capabilitiesOf } from '../../../db/registry';
import type { LoadMethod } from '../../../protocol/runs';
import { Comparison } from './comparison';
import { acceptedRejects } from '../../state/rejects';
import { NO_STATE, type Marks, type TableState, type WatermarkGuard } from '../../state/tables';
import { isFile } from '../plan';
import { readInto, type Read, type RowsRead } from '../read-into';
import { needsStage, STAGE } from '../stage';
import { readRange } from './backfill';
import { BelowWatermark, rewritten, type CheckJob } from './below-watermark';
import { compareKeys, type KeyDifferences } from './compare-keys';
import { choosesNoVersion } from './late-rows';
import type { LogFollower } from './log-follower';
import { afterRestart, type ReadScope } from './scope';
import { horizonOf, type Mirror } from './transactions';
import { nextWatermark, startOfRead } from './watermarks';

const ABSENT_KEYS = 'pg_temp.tidemark_absent_keys';
const REPLACED = 'old rows were replaced in the source';
const MISSING = 'the target lacks rows from before the watermark';

/** The stored rows that have left the source: those that were not read, or those with the keys in a table. */
export type Gone = 'unread' | { keys: string };

export interface Changes extends RowsRead {
  method: LoadMethod;
  /** How much was read in the end. */
  scope: ReadScope;
  marks: Marks;
  /** The source's rows were all replaced since the last load. */
  replaced: boolean;
  /** Absent where none has, or the load does not look. */
  gone?: Gone;
  /** The source's oldest open transaction when it was read, where its rows have ids to go by. */
  horizon?: string;
  /** Call it after the merge. */
  guard(): Promise<WatermarkGuard | undefined>;
}

export interface ChangesJob extends CheckJob {
  state: TableState;
  mirror: Mirror | undefined;
  log: LogFollower | undefined;
}

export async function readChanges(job: ChangesJob, scope: ReadScope, table: string): Promise<Changes> {
  const { plan, state } = job;
  if (plan.range) {
    const unmoved = { marks: state, replaced: false, guard: () => Promise.resolve(undefined) };
    return { ...(await readRange(job)), ...unmoved, method: 'watermark', scope };
  }
  const isOnward = scope.watermark !== null || scope.cursor !== undefined;
  const changes = await (isOnward ? readOnward(job, scope, table) : readWhole(job, scope, table));
  return { ...changes, gone: plan.deletes === 'ignore' ? undefined : changes.gone };
}

/** Every row, or what comes to the same. */
async function readWhole(job: ChangesJob, scope: ReadScope, table: string): Promise<Changes> {
  const { script, plan, state, stored, mirror, log } = job;
  const follower = log ?? mirror;
  const tables = { differing: STAGE, absent: ABSENT_KEYS };
  const comparison =
    stored && plan.full && !needsStage(plan)
      ? await Comparison.of(script, plan, stored, plan.columns, tables)
      : undefined;
  let horizon: string | undefined;
  const readInstead: Read['readInstead'] = async (first, more) => {
    horizon = log ? log.horizon : horizonOf(first);
    return follower?.read(job, stored, first, more);
  };
  // With a watermark, the reading's clock has the horizon.
  const needsHorizon =
    !plan.watermark && plan.object.metadata.kind === 'table' && capabilitiesOf(plan.snapshot.endpoint).tracksWrites;
  const tracksWrites = mirror !== undefined || (needsHorizon && !log);
  const done = await readInto({ ...job, comparison, readInstead, tracksWrites }, table);
  const followed = follower?.followed;
  const saved = followed ? state : NO_STATE;
  const { marks, warnings } = await nextWatermark(script, plan, done, { ...saved, floor: null });
  const keys = followed ? followed.gone : comparison?.absentKeys;
  const check = new BelowWatermark(job, scope, undefined, null);
  return {
    ...done,
    method: followed ? follower.method : 'everything',
    horizon,
    scope,
    marks,
    replaced: job.refilled || rewritten(state.lastLoad?.guard, done.clock) !== undefined,
    gone: keys === undefined ? (followed ? undefined : 'unread') : { keys },
    warnings: [...done.warnings, ...warnings],
    guard: async () => plan.watermark && check.remembered(done.clock),
  };
}

/** From the watermark or the last files on, unless that shows that the source has started again. */
async function readOnward(job: ChangesJob, scope: ReadScope, table: string): Promise<Changes> {
  const { script, plan, state, rejects, stored } = job;
  const hasMark = scope.watermark !== null;
  const before = hasMark ? state.lastLoad?.guard : undefined;
  // A watermark that was set by hand is no row's own, and the rows below it were passed over on purpose.
  const floor = hasMark && state.newest === null ? scope.watermark : (before?.floor ?? null);
  const from = scope.watermark === null ? undefined : await startOfRead(script, plan, scope.watermark);
  const check = new BelowWatermark(job, scope, before, floor);
  // A file is read whole anyway, and a new one can have rows of any age.
  const takesOldRows = from !== undefined && isFile(plan) && check.isOn();
  let keys: KeyDifferences | undefined;
  const readMore: Read['readMore'] = async (first, more) => {
    const late = from === undefined ? 0 : await check.run(first, from, more);
    if (plan.deletes === 'ignore' || !stored || scope.postponed.length > 0) return late;
    keys = await compareKeys({ ...job, stored }, first);
    if (floor !== null) keys.missing = undefined;
    if (!keys.missing || keys.missing === 'all') return late;
    rejects.passOver(await acceptedRejects(script.session, plan.object.name));
    const returned = await more({ watermark: undefined, keys: keys.missing });
    return late + returned - (from !== undefined && choosesNoVersion(plan) ? await check.dropSuperseded(from) : 0);
  };
  const done = await readInto(
    { ...job, from: takesOldRows ? (floor ?? undefined) : from, cursor: scope.cursor, readMore },
    table,
  );
  if (takesOldRows && choosesNoVersion(plan)) done.rows -= await check.dropSuperseded(from);

  const saved = { watermark: scope.watermark, newest: hasMark ? state.newest : null, floor };
  const { marks, restart, warnings } = await nextWatermark(script, plan, done, saved);
  const refilled = hasMark && job.refilled && !check.comparedAll ? REPLACED : undefined;
  const reason =
    rewritten(before, done.clock) ?? restart ?? refilled ?? (keys?.missing === 'all' ? MISSING : undefined);
  const next = reason === undefined || scope.cursor !== undefined ? scope : afterRestart(plan, scope, reason);
  if (next.watermark === null && hasMark) {
    await script.run(table === STAGE ? `drop table ${table}` : `truncate ${table}`);
    rejects.reset();
    return readWhole(job, next, table);
  }
  return {
    ...done,
    method: scope.cursor === undefined ? 'watermark' : 'files',
    horizon: done.clock?.horizon,
    scope: next,
    marks,
    replaced: job.refilled || rewritten(state.lastLoad?.guard, done.clock) !== undefined,
    gone: keys && { keys: keys.gone },
    warnings: [...done.warnings, ...check.warnings, ...warnings],
    guard: async () => plan.watermark && { ...(await check.remembered(done.clock)), floor: floor ?? undefined },
  };
}
