import { messageOf } from '../../protocol/failure';
import type { LevelReport, LevelRequests } from '../../protocol/levels';
import { changeLevel } from '../jobs/levels/level';
import type { PlannedMove } from '../jobs/levels/moves';
import { load } from '../jobs/load/load';
import type { JobContext } from '../runtime/context';

/** A change of level, and then the load of what it promoted. */
export async function level(request: LevelRequests['level'], context: JobContext): Promise<LevelReport> {
  const { report, promoted } = await changeLevel(request, context);
  if (promoted.length > 0) await loadPromoted(promoted, report, context);
  return report;
}

/** The new level stands even if its load fails, so the next load makes up for it. */
async function loadPromoted(promoted: PlannedMove[], report: LevelReport, context: JobContext): Promise<void> {
  const unfinished = 'The level was changed, but its load did not succeed. Fix the cause and run "tidemark load".';
  try {
    const run = await load({ selectors: promoted.map(({ object }) => object.name) }, context);
    const results = new Map(run.objects.map((object) => [object.name, object]));
    for (const { object, report: move } of promoted) {
      const result = results.get(object.name) ?? results.get(object.source.name);
      if (result)
        Object.assign(move, {
          status: result.status,
          error: result.error,
          warnings: result.warnings,
          failure: result.failure,
        });
    }
    report.runId = run.runId;
    if (run.status === 'failed' || run.status === 'aborted')
      Object.assign(report, { status: run.status, error: unfinished });
  } catch (error) {
    context.trace?.(error);
    for (const { report: move } of promoted) Object.assign(move, { status: 'failed', error: messageOf(error) });
    Object.assign(report, { status: 'failed', error: unfinished });
  }
}
