import { Failure } from '../../protocol/failure';
import type { ObjectReport } from '../../protocol/jobs';
import type { LoadPlan } from './plan';

const SMALLEST_GUARDED_TABLE = 100;

/** Why the load must not take a table from `before` rows to `after` by removing `removed`; undefined if it may. */
function brakeReason(plan: LoadPlan, before: number, removed: number, after: number): string | undefined {
  const { maxDeletePercent } = plan.object;
  if (plan.allowDeletes || maxDeletePercent >= 100 || removed <= 0) return undefined;
  const remedy = 'Nothing was changed. Check the source and the filter; if this is meant, load with --allow-deletes.';
  if (after === 0) return `The load would empty ${plan.table}, deleting all of its rows (${before}). ${remedy}`;
  if (before < SMALLEST_GUARDED_TABLE || removed * 100 <= before * maxDeletePercent) return undefined;
  return (
    `The load would remove ${removed} of the ${before} rows of ${plan.table}, which is more than maxDeletePercent ` +
    `(${maxDeletePercent}%). ${remedy}`
  );
}

/** Fails the load if it removes too much. A dry run goes on, to show what the load would have done, and fails after. */
export function applyBrake(plan: LoadPlan, report: ObjectReport, before: number, removed: number, after: number): void {
  const reason = brakeReason(plan, before, removed, after);
  if (reason === undefined) return;
  if (!plan.dryRun) throw new Failure(reason);
  report.status = 'failed';
  report.error = reason;
}
