import type { JobScope, RunsPage, RunsRequest } from '../../../server/src/protocol/jobs';
import type { RunReport } from '../../../server/src/protocol/runs';
import type { Services } from './services';

export interface RecordedRun extends RunReport {
  /** A batch that stopped short, and has not run since. */
  restartable: boolean;
}

export interface RecordedRuns extends Pick<RunsPage, 'total' | 'partial'> {
  runs: RecordedRun[];
}

/** The target's runs, newest first: by default the recent ones. */
export async function recordedRuns(
  { jobs }: Services,
  scope: JobScope,
  request: RunsRequest = {},
  signal?: AbortSignal,
): Promise<RecordedRuns> {
  const { runs, page } = await jobs.run('Reading runs', 'runs', request, scope, { quiet: true, signal });
  const isLatest = (run: RunReport): boolean =>
    page?.latestOfBatches.includes(run.runId) ??
    run === runs.find(({ kind, batch }) => kind === 'batch' && batch === run.batch);
  const hasStopped = ({ kind, status }: RunReport): boolean =>
    kind === 'batch' && (status === 'failed' || status === 'aborted');
  return {
    runs: runs.map((run) => ({ ...run, restartable: hasStopped(run) && isLatest(run) })),
    total: page?.total ?? runs.length,
    partial: page?.partial ?? false,
  };
}
