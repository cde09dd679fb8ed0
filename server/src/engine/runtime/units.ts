import type { Endpoint } from '../../db/common/connector';
import type { ObjectReport } from '../../protocol/runs';
import { objectReport } from './reports';
import type { Run } from './run';

/** What one transaction does for a run, in a form that any process can perform: a load, a merge, or a schema. */
export interface WorkUnit {
  /** Unique within its run. */
  name: string;
  /** The names of its reports. */
  objects: string[];
  reads: Endpoint[];
  /** Adds its reports to the run, whatever goes wrong. */
  perform(run: Run): Promise<void>;
}

/** A unit with one report. `more` is added to that, however it turns out. */
export function objectUnit(
  name: string,
  reads: Endpoint,
  work: (run: Run) => Promise<ObjectReport>,
  more?: Partial<ObjectReport>,
): WorkUnit {
  const perform = async (run: Run): Promise<void> => {
    const report = run.context.signal.aborted
      ? objectReport(name, 'aborted')
      : await work(run).catch((error: unknown) => run.failure(name, error));
    run.add({ ...report, ...more });
  };
  return { name, objects: [name], reads: [reads], perform };
}

/** Performs the units in this process, `width` at a time. */
export async function performUnits(run: Run, units: WorkUnit[], width = 1): Promise<void> {
  const queue = units.values();
  const drain = async (): Promise<void> => {
    for (const unit of queue) await unit.perform(run);
  };
  await Promise.all(Array.from({ length: Math.min(width, units.length) }, drain));
}
