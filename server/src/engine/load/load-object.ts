import type { Session } from '../../db/session';
import type { Source } from '../../db/source';
import type { ObjectReport } from '../../protocol/jobs';
import { objectReport } from '../run';
import { recordObjects } from '../state/runs';
import { prepareTarget } from '../state/schema';
import { lockTable, readTableState, writeTableState, type LoadShape, type TableState } from '../state/tables';
import { incomingColumns } from './overrides';
import { refuseForeignTable, refuseNonTable } from './ownership';
import type { LoadPlan } from './plan';
import { decideScope } from './scope';
import { Script } from './script';
import { reasonsToReread } from './staleness';
import { inspectTable, type TargetTable } from './target-table';
import { transfer, type Progress } from './transfer';
import { advanceWatermark, startOfRead } from './watermarks';
import { writeRows } from './write-rows';

export interface ObjectLoad {
  runId: string;
  plan: LoadPlan;
  source: Source;
  target: Session;
  progress: Progress;
}

/** One object's load, in one transaction of the target: its rows, its watermark and its result commit together. */
export function loadObject(load: ObjectLoad): Promise<ObjectReport> {
  const { runId, plan, target, progress } = load;
  const started = performance.now();
  const script = new Script(target);
  const report: ObjectReport = {
    ...objectReport(plan.object.name, 'succeeded'),
    table: `${plan.name.schema}.${plan.name.table}`,
  };
  return target.transaction(
    async () => {
      // A dry run has nothing prepared for it, as that too must be rolled back.
      if (plan.dryRun) await prepareTarget(target, [plan.name.schema]);
      await lockTable(target, plan.name, () => progress('waiting', 0));
      await bringUpToDate(load, script, report);
      report.seconds = Math.round(performance.now() - started) / 1000;
      if (plan.dryRun) report.statements = script.statements;
      else await recordObjects(target, runId, [report]);
      return report;
    },
    { rollBack: plan.dryRun },
  );
}

async function bringUpToDate(load: ObjectLoad, script: Script, report: ObjectReport): Promise<void> {
  const { plan, source, target, progress } = load;
  const state = await readTableState(target, plan.name);
  const existing = await inspectTable(target, plan.name);
  const incoming = await incomingColumns(script, plan);
  const columns = incoming.map((column, index) => ({ ...column, id: plan.columns[index]?.field.id }));
  const shape = { ...plan.shape, columns };
  const reasons = await examineTable(script, plan, shape, state, existing);
  const scope = decideScope(plan, shape, state, reasons);
  if (scope.warning) report.warnings.push(scope.warning);
  if (scope.skip) {
    report.status = 'skipped';
    return;
  }

  const from = scope.watermark === null ? undefined : await startOfRead(script, plan, scope.watermark);
  let marks = { watermark: scope.watermark, newest: scope.watermark === null ? null : state.newest };
  const { tableOid, stored, since } = await writeRows({
    script,
    plan,
    incoming,
    existing,
    last: state.lastLoad,
    stale: reasons.length > 0 || !state.lastLoad,
    report,
    async readInto(table) {
      const { read, clock, warnings } = await transfer(source, script, plan, { table, from }, progress);
      progress('merging', read);
      const advanced = await advanceWatermark(script, plan, table, clock, marks);
      marks = { watermark: advanced.watermark, newest: advanced.newest };
      report.read = read;
      report.warnings.push(...warnings, ...advanced.warnings);
    },
  });
  await writeTableState(target, plan.name, {
    ...marks,
    lastLoad: {
      ...shape,
      columns: columns.map((column, index) => ({
        ...column,
        stored: stored[index]?.type,
        since: since.get(column.name),
      })),
      tableOid,
      hadRows: report.inserted > 0 || (await script.any(plan.table)),
      postponed: scope.postponed,
    },
  });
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
