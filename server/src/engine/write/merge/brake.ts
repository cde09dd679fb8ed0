import { Failure } from '../../../protocol/failure';
import type { LoadPlan } from '../../read/plan';
import type { Merge } from './merge';

const SMALLEST_GUARDED_TABLE = 100;

type Braked = Pick<Merge, 'plan' | 'last' | 'report'>;

export function isBrakeReleased({ allowDeletes, object }: LoadPlan): boolean {
  return allowDeletes || object.maxDeletePercent >= 100;
}

/** Whether a value that was given for this run alone may be all that keeps stored rows from being read. */
export function brakesAtFirstDeletion({ plan, last }: Braked): boolean {
  if (!last || plan.givenParameters.length === 0 || isBrakeReleased(plan)) return false;
  return last.parameters !== plan.shape.parameters || last.mixedParameters === true;
}

/** Fails the load. A dry run goes on, to show what the load would have done, and fails after. */
export function tripBrake({ plan, report }: Braked, reason: string): void {
  if (!plan.dryRun) throw new Failure(reason, { detail: { code: 'brake' } });
  report.status = 'failed';
  report.error ??= reason;
  report.failure = { code: 'brake' };
}

/** Fails a load that takes a table from `before` rows to `after` by removing `removed`, if that is too much. */
export function applyBrake(merge: Braked, before: number, removed: number, after: number): void {
  const { plan } = merge;
  if (isBrakeReleased(plan) || removed <= 0) return;
  const { maxDeletePercent } = plan.object;
  const remedy = 'Nothing was changed. Check the source and the filter.';
  const share = `The load would remove ${removed} of the ${before} rows of ${plan.table}`;
  if (brakesAtFirstDeletion(merge)) {
    const names = plan.givenParameters.map((name) => `$${name}`).join(', ');
    tripBrake(
      merge,
      `${share}, and this run's value of ${names} is not the one that they were loaded with. Nothing was changed. ` +
        'A batch step allows it with "allowDeletes: true".',
    );
  } else if (after === 0) {
    tripBrake(merge, `The load would empty ${plan.table}, deleting all of its rows (${before}). ${remedy}`);
  } else if (before >= SMALLEST_GUARDED_TABLE && removed * 100 > before * maxDeletePercent) {
    tripBrake(merge, `${share}, which is more than maxDeletePercent (${maxDeletePercent}%). ${remedy}`);
  }
}
