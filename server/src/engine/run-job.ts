import type { JobKind, JobRequests, JobResults } from '../protocol/jobs';
import type { RunReport } from '../protocol/runs';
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
  watch: async () => (await import('./orchestration/watch.js')).watch,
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
  status: async () => (await import('./orchestration/status/status.js')).status,
  notify: async () => (await import('./orchestration/notifications/notify.js')).notify,
  prune: async () => (await import('./jobs/prune/prune.js')).prune,
  logSetup: async () => (await import('./jobs/log/log.js')).logSetup,
  logDrop: async () => (await import('./jobs/log/log.js')).logDrop,
  abort: async () => (await import('./orchestration/runs.js')).abort,
};

/** These meet no filter but the catalog's, so reading the catalog shows whether they need the parser. */
const CATALOG_FILTERS_ONLY: JobKind[] = [
  'check',
  'extract',
  'load',
  'verify',
  'merge',
  'runs',
  'watch',
  'query',
  'abort',
  'status',
  'notify',
  'prune',
];

/** The jobs that are runs, by the kind that one has which fails before it has begun. */
const RUN_KINDS: Partial<Record<JobKind, RunReport['kind']>> = {
  extract: 'extract',
  load: 'load',
  verify: 'verify',
  merge: 'merge',
  populate: 'populate',
  publish: 'publish',
  batchRun: 'batch',
  batchRestart: 'batch',
};
const WITH_RUNS: JobKind[] = ['level', 'profile', 'schedule', 'worker'];

/** The engine's one entrance. A job that cannot start throws a `Failure`; a run that started answers with its report. */
export async function runJob<K extends JobKind>(
  kind: K,
  request: JobRequests[K],
  context: JobContext,
): Promise<JobResults[K]> {
  if (!CATALOG_FILTERS_ONLY.includes(kind)) await loadFilterParser();
  const job: Job<K> = await JOBS[kind]();
  const runKind = RUN_KINDS[kind];
  if (!runKind && !WITH_RUNS.includes(kind)) return job(request, context);
  const { JobWatcher } = await import('./orchestration/notifications/job-watcher.js');
  const watcher = new JobWatcher(context, kind === 'schedule');
  try {
    return await job(request, { ...context, watcher });
  } catch (error) {
    const { dryRun, name } = request as { dryRun?: boolean; name?: string };
    if (runKind && !dryRun) await watcher.failedToStart(runKind, error, name);
    throw error;
  } finally {
    await watcher.announcer.drain();
  }
}
