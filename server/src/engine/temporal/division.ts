import type { BatchStep } from '../../catalog/workspace';
import type { RunReport } from '../../protocol/jobs';
import { loadRequestOf, type PlannedStep } from '../batch/steps';
import type { JobContext } from '../context';
import { load } from '../load/load';
import { merge } from '../replication/merge';
import type { WorkUnit } from '../units';
import { populate } from '../workspace/populate';

/** A step as one worker has planned it. Units are closures, so each worker makes its own. */
export interface Division {
  /** Its objects are those that ended in the planning. */
  run: RunReport;
  units: Map<string, WorkUnit>;
}

export function hasUnits({ kind }: BatchStep): boolean {
  return kind === 'load' || kind === 'merge' || kind === 'populate';
}

/** Runs the step's job up to where it would perform its units. */
export async function divide(planned: PlannedStep, outer: JobContext): Promise<Division> {
  const { step } = planned;
  const units = new Map<string, WorkUnit>();
  const context = { ...outer, handOver: (all: WorkUnit[]) => all.forEach((unit) => units.set(unit.name, unit)) };
  switch (step.kind) {
    case 'load':
      return { run: await load(loadRequestOf(step.request, planned), context), units };
    case 'merge':
      return { run: await merge(step.request, context), units };
    case 'populate':
      return { run: await populate(step.request, context), units };
    default:
      throw new Error(`A step of the kind ${step.kind} has no units.`);
  }
}
