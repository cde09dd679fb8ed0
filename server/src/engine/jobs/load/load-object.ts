import type { Session } from '../../../db/common/session';
import type { Source } from '../../../db/common/source';
import type { ObjectReport } from '../../../protocol/runs';
import { profileIsCurrent, refreshProfile, type LoadedTable } from '../../profiling/refresh-profile';
import { refuseRangeAfterChange, stateAfterRange } from '../../read/changes/backfill';
import { readFirstRows, wasRefilled } from '../../read/changes/first-rows';
import { LogFollower } from '../../read/changes/log-follower';
import { readChanges, type Changes } from '../../read/changes/read-changes';
import { decideScope } from '../../read/changes/scope';
import type { SourceLog } from '../../read/changes/source-log';
import { reasonsToReread } from '../../read/changes/staleness';
import { Mirror } from '../../read/changes/transactions';
import { heldBy, keepHashOrder, keepStoredTypes, type LoadPlan } from '../../read/plan';
import type { RejectedRows } from '../../read/rejected-rows';
import { historyAfter } from '../../read/set-changes';
import { incomingColumns } from '../../read/type-overrides';
import { objectReport, secondsSince } from '../../runtime/reports';
import type { Progress } from '../../runtime/run';
import { recordObjects } from '../../state/runs';
import { prepareTarget } from '../../state/schema';
import { lookUpTable, type StoredTable } from '../../state/stored-table';
import {
  endColumnAfter,
  endColumnOf,
  lockTable,
  NO_STATE,
  readTableState,
  writeTableState,
  type LastLoad,
  type LoadShape,
  type TableState,
} from '../../state/tables';
import { inspectTable, type TargetTable } from '../../target/inspect-table';
import { Script } from '../../target/script';
import { describeFailedCheck, runChecks } from '../../write/checks';
import { applyBrake } from '../../write/merge/brake';
import { refuseForeignTable, refuseLostExclusion, refuseNonTable } from '../../write/ownership';
import { checkPurge, purgeDisabled } from '../../write/purge';
import { emptyIfRemasked, keptMasks } from '../../write/remask';
import { followColumnNames, heldAfter } from '../../write/table/column-names';
import { addColumnsAhead, withdrawColumns } from '../../write/table/columns-ahead';
import { followTableName } from '../../write/table/move-table';
import { writeRows } from '../../write/write-rows';
import { driftSince } from './followed-drift';

export interface ObjectLoad {
  runId: string;
  plan: LoadPlan;
  source: Source;
  target: Session;
  progress: Progress;
  rejects: RejectedRows;
  /** Present where the object follows its source's log. */
  log?: SourceLog;
  /** Present when the columns of disabled fields are to go. */
  purge?: { confirmed: boolean };
  /** New columns are committed ahead of the rows, so that the table's readers need not wait for those. */
  addsAhead?: boolean;
  /** Runs once the table is locked, if the target records levels, and throws if it must not be loaded after all. */
  vet?: () => Promise<void>;
}

/** One object's load, in one transaction of the target: its rows, its watermark and its result commit together. */
export async function loadObject(load: ObjectLoad): Promise<ObjectReport> {
  const { runId, plan, target, progress, rejects } = load;
  const started = performance.now();
  const script = new Script(target);
  const table = `${plan.name.schema}.${plan.name.table}`;
  const report: ObjectReport = { ...objectReport(plan.object.name, 'succeeded'), table, loadType: 'data' };
  if (plan.range) report.backfill = true;
  rejects.noteFields(heldBy(plan));
  const work = async (): Promise<ObjectReport | undefined> => {
    // A dry run has nothing prepared for it, as that too must be rolled back.
    if (plan.dryRun) await prepareTarget(target, [plan.name.schema]);
    await lockTable(target, plan.name, () => progress('waiting', 0));
    report.warnings.push(...(await followTableName(script, plan)));
    const known = await lookUpTable(target, plan.name);
    if (known.hasLevels) await load.vet?.();
    const loaded = await bringUpToDate(load, known, script, report);
    if (loaded === 'altered') return undefined;
    if (load.purge) report.warnings.push(...(await purgeDisabled(script, plan)));
    if (loaded && (await needsProfile(load, report))) {
      report.warnings.push(...(await refreshProfile(target, plan, loaded, rejects.count)));
    }
    report.seconds = secondsSince(started);
    if (plan.dryRun) return { ...report, statements: script.statements };
    await rejects.store(target);
    await recordObjects(target, runId, [report]);
    return report;
  };
  const done = await target.transaction(work, { rollBack: plan.dryRun }).catch(async (error: unknown) => {
    if (!plan.dryRun) await rejects.storeAfter(error, target);
    throw error;
  });
  return done ?? loadObject({ ...load, addsAhead: false });
}

async function needsProfile(load: ObjectLoad, report: ObjectReport): Promise<boolean> {
  if (load.plan.dryRun) return false;
  if (report.inserted + report.updated + report.deleted > 0) return true;
  return !(await profileIsCurrent(load.target, load.plan));
}

/** Answers with nothing if the load is skipped, and with `altered` if it has to commit new columns and begin again. */
async function bringUpToDate(
  load: ObjectLoad,
  known: StoredTable,
  script: Script,
  report: ObjectReport,
): Promise<LoadedTable | 'altered' | undefined> {
  const { source, target, progress, rejects } = load;
  const found = known.hasState ? await readTableState(target, load.plan.name) : NO_STATE;
  const inspected = known.hasRelation ? await inspectTable(target, load.plan.name) : undefined;
  const checks = load.plan.planChecks();
  refuseLostExclusion(load.plan, found.lastLoad);
  const relation = await withdrawColumns(script, load.plan, inspected, found.lastLoad);
  const { state: saved, table: existing, warnings } = await followColumnNames(script, load.plan, found, relation);
  report.warnings.push(...warnings);
  const plan = keepHashOrder(keepStoredTypes(load.plan, existing), saved.lastLoad);
  if (plan.range && existing && saved.lastLoad) refuseRangeAfterChange(plan, saved.lastLoad);
  const incoming = await incomingColumns(script, plan);
  const columns = incoming.map((column, index) => ({ ...column, id: plan.columns[index]?.field.id }));
  const shape = { ...plan.shape, columns };
  const reasons = await examineTable(script, plan, shape, saved, existing);
  const emptied =
    existing && saved.lastLoad ? await emptyIfRemasked(script, plan, existing, saved.lastLoad) : undefined;
  const state = emptied === undefined ? saved : afterEmptying(saved);
  const firstRows = await readFirstRows(source, plan);
  const refilled = !!firstRows && reasons.length === 0 && (await wasRefilled(script, plan, state, firstRows));
  if (load.purge) await checkPurge(script, plan, { table: existing, last: state.lastLoad }, load.purge.confirmed);
  const scope = decideScope(plan, shape, state, reasons);
  const fullLoad = { code: 'full-load-needed', object: plan.object.name } as const;
  if (scope.skip) {
    report.warnings.push(scope.warning ?? '');
    report.status = 'skipped';
    report.failure = fullLoad;
    return undefined;
  }
  if (load.addsAhead && (await addColumnsAhead(script, plan, incoming, { table: existing, last: state.lastLoad })))
    return 'altered';

  const stored = existing && { table: existing, end: endColumnOf(state.lastLoad, existing) };
  const mirror = await Mirror.begin(script, plan, reasons.length === 0 ? state.lastLoad?.mirror : undefined);
  const logged = await load.log?.changesOf(load.plan, state.lastLoad?.log, source, target);
  const log = logged && new LogFollower(plan, logged, state.lastLoad?.log, reasons);
  let changes!: Changes;
  const written = await writeRows({
    script,
    source,
    plan,
    incoming,
    existing,
    last: state.lastLoad,
    stale: reasons.length > 0 || !state.lastLoad,
    report,
    rejects,
    async read(table) {
      changes = await readChanges(
        { source, script, plan, incoming, rejects, progress, state, stored, refilled, mirror, log },
        scope,
        table,
      );
      rejects.refusePast(plan.object.rejectionThreshold);
      progress('merging', changes.rows);
      reportReading(report, changes, rejects);
      if (changes.scope.postponed.length > 0) report.failure = fullLoad;
      return changes;
    },
  });
  if (emptied) {
    report.deleted += emptied;
    applyBrake({ plan, report, last: state.lastLoad }, emptied, emptied - report.inserted, report.inserted);
  }
  if (mirror && !mirror.followed && !plan.readsAll) report.methodReason = mirror.obstacle ?? reasons[0];
  if (log && !log.followed && !plan.readsAll && state.lastLoad) report.methodReason = log.obstacle;
  if (log?.loss && !report.failure) {
    report.warnings.unshift(log.loss.message);
    report.failure = log.loss.failure;
  }

  const lastLoad: LastLoad = {
    ...shape,
    columns: columns.map((column, index) => ({
      ...column,
      stored: written.stored[index]?.type,
      since: written.since?.get(column.name),
      late: written.late?.get(column.name) ?? plan.columns[index]?.late,
    })),
    held: heldAfter(plan, existing, state.lastLoad),
    namedBy: plan.object.origins.settings.has('table') ? 'table' : plan.object.source.naming,
    masks: keptMasks(plan, emptied === undefined ? state.lastLoad : null),
    ...written.facts,
    versionedAt: written.versionedAt,
    cursor: changes.cursor,
    inferred: plan.snapshot.live.get(plan.object.metadata)?.inferred?.text,
    files: historyAfter(plan, state.lastLoad, {
      ...changes,
      passedOver: changes.method === 'files',
      rejected: rejects.byFile,
    }),
    horizon: changes.horizon,
    firstRows: firstRows?.map(({ digest }) => digest),
    hadRows: report.inserted > 0 || (await script.any(plan.table)),
    postponed: changes.scope.postponed,
    guard: await changes.guard(),
    mirror: await mirror?.remembered(report, written.growth ?? 0),
    log: log?.remembered,
  };
  const end = endColumnAfter(lastLoad);
  const passedBefore = reasons.length > 0 || plan.readsAll ? [] : (state.lastLoad?.passed ?? []);
  const { failed, passed } = await runChecks({ script, plan, checks, end, passedBefore, ...written });
  if (failed.length > 0) report.checks = failed;
  report.warnings.push(...failed.map(describeFailedCheck));
  if (passed.length > 0) lastLoad.passed = passed;
  const drift = driftSince(found.lastLoad, plan, columns);
  if (drift.length > 0) report.drift = drift;

  const { watermark, newest } = changes.marks;
  await writeTableState(
    target,
    plan.name,
    plan.range ? stateAfterRange(state, lastLoad, reasons) : { watermark, newest, lastLoad },
  );
  return { stored: written.stored, end, rows: existing ? undefined : report.inserted, hasProfile: known.hasProfile };
}

/** Nothing is left to go on from, whatever `reread` says. */
function afterEmptying({ lastLoad }: TableState): TableState {
  const forgotten = { cursor: undefined, mirror: undefined, guard: undefined, firstRows: undefined };
  return { ...NO_STATE, lastLoad: lastLoad && { ...lastLoad, ...forgotten } };
}

function reportReading(report: ObjectReport, { method, rows, scope, warnings }: Changes, rejects: RejectedRows): void {
  Object.assign(report, { method, read: rows + rejects.count, rejected: rejects.count });
  const notes = [scope.warning, rejects.count > 0 ? rejects.describe() : undefined, ...warnings];
  report.warnings.push(...new Set(notes.filter((note) => note !== undefined)));
}

/** Refuses a table that is not this load's to write, and answers with the reasons to distrust the saved state. */
async function examineTable(
  script: Script,
  plan: LoadPlan,
  shape: LoadShape,
  { lastLoad }: TableState,
  table: TargetTable | undefined,
): Promise<string[]> {
  if (!table) return lastLoad ? reasonsToReread(lastLoad, shape, undefined) : [];
  refuseNonTable(plan, table);
  const hasRows = await script.any(plan.table);
  refuseForeignTable(plan, table, hasRows, lastLoad);
  return lastLoad ? reasonsToReread(lastLoad, shape, { oid: table.oid, hasRows, columns: table.columns }) : [];
}
