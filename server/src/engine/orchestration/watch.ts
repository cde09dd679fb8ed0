/** Tells the editor when a target has news, so that its screens read only then. */
import { setTimeout as sleep } from 'node:timers/promises';
import { withSession } from '../../db/connect';
import { messageOf } from '../../protocol/failure';
import type { JobRequests, JobResults } from '../../protocol/jobs';
import type { RunReport } from '../../protocol/runs';
import type { JobContext } from '../runtime/context';
import { Project } from '../runtime/project';
import { statusFilesOf } from '../runtime/status-files';
import { withholdDisabled } from '../state/run-history';
import { readArrivalsMark, readRunsMark } from '../state/marks';

const POLL_MS = 1000;
/** Records may arrive without a break, and each piece of news costs the screens a reading. */
const POLLS_PER_ARRIVALS = 5;
const LONGEST_RETRY_MS = 60_000;

/** Runs until it is stopped. It never opens a target that serves one process, and keeps one idle session on a server. */
export async function watch(
  { stagingSchemas }: JobRequests['watch'],
  context: JobContext,
): Promise<JobResults['watch']> {
  const { signal } = context;
  const project = await Project.open(context);
  const target = project.target();
  const objects = [...project.analysis.objects.values()].flat();
  const files = statusFilesOf(target);
  let last: string | undefined;
  let retryMs = POLL_MS;

  function tell(latest: string, running: RunReport[]): void {
    const mark = JSON.stringify([latest, running.map(({ runId }) => runId).sort()]);
    const changed = mark !== last;
    last = mark;
    if (!changed && running.length === 0) return;
    context.emit({ type: 'target.seen', changed, running: running.map((run) => withholdDisabled(run, objects)) });
  }

  async function poll(look: (count: number) => Promise<void>): Promise<void> {
    for (let count = 0; ; count++) {
      await look(count);
      retryMs = POLL_MS;
      await sleep(POLL_MS, undefined, { signal });
    }
  }

  function pollTarget(): Promise<void> {
    if (files) return poll(async () => tell((await files.endedFiles()).join(), await files.liveRuns()));
    let arrivals = '';
    return withSession(target, { signal }, (session) =>
      poll(async (count) => {
        if (count % POLLS_PER_ARRIVALS === 0) arrivals = await readArrivalsMark(session, stagingSchemas);
        const { mark, running } = await readRunsMark(session);
        tell(`${mark} ${arrivals}`, running);
      }),
    );
  }

  while (!signal.aborted) {
    // That the target cannot be reached is news too, and so is its return.
    await pollTarget().catch((error: unknown) => signal.aborted || tell(messageOf(error), []));
    retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS);
    await sleep(retryMs, undefined, { signal }).catch(() => undefined);
  }
  return {};
}
