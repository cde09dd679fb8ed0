import type { JobContext } from '../engine/context';
import type { JobKind, JobRequests, JobResults } from '../protocol/jobs';
import { Interruption } from './failure';

/** Runs a job. The engine is loaded here and no sooner, so that help and usage errors come at once. */
export async function runInEngine<K extends JobKind>(
  kind: K,
  request: JobRequests[K],
  context: JobContext,
): Promise<JobResults[K]> {
  const { runJob } = await import('../engine/jobs.js');
  try {
    return await runJob(kind, request, context);
  } catch (error) {
    if (!context.signal.aborted) throw error;
    throw new Interruption('Stopped on request. What had not been committed was rolled back.', { cause: error });
  }
}
