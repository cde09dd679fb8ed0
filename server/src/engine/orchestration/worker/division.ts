import { isDryRun, type BatchStep } from '../../../catalog/model/workspace';
import type { RunReport } from '../../../protocol/runs';
import { planLoadRun } from '../../jobs/load/load';
import { planMergeRun } from '../../jobs/replication/merge';
import { planPopulateRun } from '../../jobs/workspace/populate';
import { withRun, type Run, type RunStart } from '../../runtime/run';
import type { WorkUnit } from '../../runtime/units';
import { loadRequestOf, type PlannedStep } from '../batches/steps';

/** A step as one worker has planned it. Units are closures, so each worker makes its own. */
export interface Division {
  /** Its objects are those that ended in the planning. */
  run: RunReport;
  units: Map<string, WorkUnit>;
}

/** A dry run leaves no record in the target, through which workers could share it. */
export function hasUnits(step: BatchStep): boolean {
  return ['load', 'merge', 'populate'].includes(step.kind) && !isDryRun(step);
}

/** Runs the step's job up to where it would perform its units. */
export function divide(planned: PlannedStep, start: RunStart): Promise<Division> {
  return withRun(start, async (run) => {
    const units = await unitsOf(planned, run);
    return { run: run.report, units: new Map(units.map((unit) => [unit.name, unit])) };
  });
}

async function unitsOf(planned: PlannedStep, run: Run): Promise<WorkUnit[]> {
  const { step } = planned;
  switch (step.kind) {
    case 'load':
      return (await planLoadRun(loadRequestOf(step.request, planned), run)).units;
    case 'merge':
      return planMergeRun(step.request, run);
    case 'populate':
      return planPopulateRun(step.request, run);
    default:
      throw new Error(`A step of the kind ${step.kind} has no units.`);
  }
}
