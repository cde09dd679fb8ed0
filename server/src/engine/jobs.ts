import type { JobKind, JobRequests, JobResults } from '../protocol/jobs';
import { loadFilterParser } from '../sql/parse-filter';
import type { JobContext } from './context';
import { withHeartbeat } from './live/heartbeat';

type Job<K extends JobKind> = (request: JobRequests[K], context: JobContext) => Promise<JobResults[K]>;

/** Each job's code is loaded when it runs, so that `check` starts without a driver. */
const JOBS: { [K in JobKind]: () => Promise<Job<K>> } = {
  init: async () => (await import('./init.js')).init,
  check: async () => (await import('./check.js')).check,
  extract: async () => (await import('./extract.js')).extract,
  load: async () => (await import('./load/load.js')).load,
  verify: async () => (await import('./verify/verify.js')).verify,
  rejects: async () => (await import('./rejects.js')).rejects,
  watermark: async () => (await import('./watermark.js')).watermark,
  runs: async () => (await import('./runs.js')).runs,
  query: async () => (await import('./query.js')).query,
  rows: async () => (await import('./rows.js')).rows,
  testConnection: async () => (await import('./test-connection.js')).testConnection,
  level: async () => (await import('./levels/level.js')).level,
  levelSettings: async () => (await import('./levels/level-settings.js')).levelSettings,
  audit: async () => (await import('./levels/audit.js')).audit,
  profile: async () => (await import('./profile/profile.js')).profile,
  sample: async () => (await import('./profile/sample.js')).sample,
  publish: async () => (await import('./publish/publish.js')).publish,
  merge: async () => (await import('./replication/merge.js')).merge,
  schedule: async () => (await import('./schedule/schedule.js')).schedule,
  replicationStatus: async () => (await import('./replication/status.js')).replicationStatus,
  populate: async () => (await import('./workspace/populate.js')).populate,
  createBatch: async () => (await import('./batch/create-batch.js')).createBatch,
  batchRun: async () => (await import('./batch/batch.js')).batchRun,
  batchRestart: async () => (await import('./batch/batch.js')).batchRestart,
  worker: async () => (await import('./temporal/worker.js')).worker,
  abort: async () => (await import('./live/abort.js')).abort,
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
  return withHeartbeat(context, (watched) => job(request, watched));
}
