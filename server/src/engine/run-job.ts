import type { JobKind, JobRequests, JobResults } from '../protocol/jobs';
import { loadFilterParser } from '../sql/parse-filter';
import type { JobContext } from './runtime/context';

type Job<K extends JobKind> = (request: JobRequests[K], context: JobContext) => Promise<JobResults[K]>;

/** Each job's code is loaded when it runs, so that `check` starts without a driver. */
const JOBS: { [K in JobKind]: () => Promise<Job<K>> } = {
  init: async () => (await import('./jobs/setup/init.js')).init,
  check: async () => (await import('./jobs/setup/check.js')).check,
  extract: async () => (await import('./jobs/extract/extract.js')).extract,
  load: async () => (await import('./jobs/load/load.js')).load,
  verify: async () => (await import('./jobs/verify/verify.js')).verify,
  rejects: async () => (await import('./jobs/inspect/rejects.js')).rejects,
  watermark: async () => (await import('./jobs/watermark/watermark.js')).watermark,
  objects: async () => (await import('./jobs/advice/objects.js')).objects,
  suggest: async () => (await import('./jobs/advice/suggest.js')).suggest,
  runs: async () => (await import('./orchestration/runs.js')).runs,
  query: async () => (await import('./jobs/inspect/query.js')).query,
  rows: async () => (await import('./jobs/inspect/rows.js')).rows,
  testConnection: async () => (await import('./jobs/inspect/query.js')).testConnection,
  level: async () => (await import('./orchestration/level.js')).level,
  levelSettings: async () => (await import('./jobs/levels/level-settings.js')).levelSettings,
  audit: async () => (await import('./jobs/levels/audit.js')).audit,
  profile: async () => (await import('./jobs/profile/profile.js')).profile,
  sample: async () => (await import('./jobs/profile/sample.js')).sample,
  publish: async () => (await import('./jobs/publish/publish.js')).publish,
  merge: async () => (await import('./jobs/replication/merge.js')).merge,
  schedule: async () => (await import('./orchestration/schedules/schedule.js')).schedule,
  replicationStatus: async () => (await import('./jobs/replication/status.js')).replicationStatus,
  populate: async () => (await import('./jobs/workspace/populate.js')).populate,
  createBatch: async () => (await import('./orchestration/batches/create-batch.js')).createBatch,
  batchRun: async () => (await import('./orchestration/batch.js')).batchRun,
  batchRestart: async () => (await import('./orchestration/batch.js')).batchRestart,
  worker: async () => (await import('./orchestration/worker/worker.js')).worker,
  abort: async () => (await import('./orchestration/runs.js')).abort,
};

/** These meet no filter but the catalog's, so reading the catalog shows whether they need the parser. */
const CATALOG_FILTERS_ONLY: JobKind[] = ['check', 'extract', 'load', 'verify', 'merge', 'runs', 'query', 'abort'];

/** The engine's one entrance. A job that cannot start throws a `Failure`; a run that started answers with its report. */
export async function runJob<K extends JobKind>(
  kind: K,
  request: JobRequests[K],
  context: JobContext,
): Promise<JobResults[K]> {
  if (!CATALOG_FILTERS_ONLY.includes(kind)) await loadFilterParser();
  const job: Job<K> = await JOBS[kind]();
  return job(request, context);
}
