import type { JobScope } from '../../../server/src/protocol/jobs';
import type { RunReport } from '../../../server/src/protocol/runs';
import type { Services } from './services';

export interface RecordedRun extends RunReport {
  /** A batch that stopped short, and has not run since. */
  restartable: boolean;
}

/** The target's recent runs, newest first. */
export async function recordedRuns({ jobs }: Services, scope: JobScope, signal?: AbortSignal): Promise<RecordedRun[]> {
  const { runs } = await jobs.run('Reading runs', 'runs', {}, scope, { quiet: true, signal });
  return runs.map((run, at) => {
    const stopped = run.kind === 'batch' && (run.status === 'failed' || run.status === 'aborted');
    const hasRunSince = runs.slice(0, at).some(({ kind, batch }) => kind === 'batch' && batch === run.batch);
    return { ...run, restartable: stopped && !hasRunSince };
  });
}
