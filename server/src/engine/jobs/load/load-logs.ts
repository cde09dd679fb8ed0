import { groupBy } from '../../../common/group-by';
import { messageOf } from '../../../protocol/failure';
import { SourceLog } from '../../read/changes/source-log';
import type { LoadPlan } from '../../read/plan';
import type { Run } from '../../runtime/run';
import type { WorkUnit } from '../../runtime/units';

/** The log of each plan that follows one. A backfill leaves the log alone. */
export function logsOf(plans: LoadPlan[]): Map<LoadPlan, SourceLog> {
  const following = plans.filter(({ object, range }) => object.loadStrategy === 'log' && !range);
  const logs = new Map<LoadPlan, SourceLog>();
  for (const own of groupBy(following, ({ object }) => object.source.name).values()) {
    const log = new SourceLog(own);
    for (const plan of own) logs.set(plan, log);
  }
  return logs;
}

/** Releases the log after its last object. Where processes share the units, none knows which that is, so each tries. */
export function releasingLog(unit: WorkUnit, plan: LoadPlan, log: SourceLog | undefined, isShared: boolean): WorkUnit {
  if (!log || plan.dryRun) return unit;
  const perform = async (run: Run): Promise<void> => {
    await unit.perform(run);
    const isLast = log.finish(plan);
    if (!(isLast || isShared) || run.context.signal.aborted) return;
    await run.connections
      .between(plan.snapshot.endpoint, run.project.target(), (source, target) => log.release(plan, source, target))
      .catch((error: unknown) =>
        run.notify(
          `The log of ${plan.object.source.name} was not released, which the next load does. ${messageOf(error)}`,
        ),
      );
  };
  return { ...unit, perform };
}
