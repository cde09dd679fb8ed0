import assert from 'node:assert/strict';
import { describePlan, type Plan } from './fault';
import { putFaults, type Options } from './harness';
import type { Trial } from './lane';

/** A test for each plan. */
export function itSurvives(series: Plan[][], options: Options): void {
  const trials = new Map<Plan, Trial>();

  before(function () {
    // The harness has a limit for each run.
    this.timeout(0);
    return putFaults(series, options, (trial) => trials.set(trial.plan, trial));
  });

  for (const plan of series.flat()) {
    it(describePlan(plan), () => {
      assert.ifError(trials.get(plan)?.finding);
      assert.equal(trials.get(plan)?.hits[0]?.fault.kind, plan.fault.kind);
    });
  }
}
