/**
 * A batch's step never populates a schema twice, though it is restarted or goes to another worker. The sandbox keeps the
 * commit marker of each commit until the target has the schema's reports, so one of the two always shows it.
 */
import { openSession } from '../../../db/connect';
import { capabilitiesOf } from '../../../db/registry';
import { Failure } from '../../../protocol/failure';
import type { ObjectReport } from '../../../protocol/runs';
import { mayUseMarkers, readMarker, removeMarker } from '../../runtime/commit-markers';
import { recordObjects } from '../../state/runs';
import { lockForTransaction, lockKey } from '../../target/locks';
import type { Feed } from './plan-feeds';
import type { Population } from './population';

export function schemaLock(schema: string): string {
  return lockKey('workspace', schema);
}

export function withoutCompleted({ context }: Population, feeds: Feed[]): Feed[] {
  const ended = (context.step?.earlier ?? []).flatMap(({ objects }) => objects);
  const tables = new Set(ended.filter(({ status }) => status === 'succeeded').map(({ table }) => table));
  const completed = new Set(feeds.filter((feed) => tables.has(`${feed.schema}.${feed.table}`)).map((it) => it.schema));
  return feeds.filter(({ schema }) => !completed.has(schema));
}

/** The reports of a commit whose process ended before it could tell the target. */
export async function unrecordedCommit(job: Population, schema: string): Promise<ObjectReport[] | undefined> {
  const { context, sandbox } = job;
  if (capabilitiesOf(sandbox).singleSession || !(job.run.part?.isRepeat || context.step?.earlier.length))
    return undefined;
  const session = await job.run.connections.open(sandbox);
  try {
    // That process's transaction may not have ended yet.
    await session.transaction(() => lockForTransaction(session, schemaLock(schema)));
    if (!(await mayUseMarkers(session))) {
      if (!job.run.part?.isRepeat || job.settings.writeMode !== 'append') return undefined;
      throw new Failure(
        `Another worker may have appended to schema "${schema}", and the sandbox allows no large object that would ` +
          'show it. Look at its rows before you restart the run.',
      );
    }
    for (const runId of runIdsOf(job)) {
      const reports = await readMarker<ObjectReport[]>(session, { runId, name: schema });
      if (reports) return reports.map(withRejectsInDoubt);
    }
    return undefined;
  } finally {
    await session.close();
  }
}

/** It has no signal, since an abort does not undo the commit. If it fails, the commit marker stays. */
export async function recordCommit(job: Population, schema: string, reports: ObjectReport[]): Promise<void> {
  const { project, run, sandbox } = job;
  const target = await run.connections.open(project.target(), {});
  await recordObjects(target, run.report.runId, reports).finally(() => target.close());
  if (capabilitiesOf(sandbox).singleSession) return;
  const session = await openSession(sandbox);
  for (const runId of runIdsOf(job)) await removeMarker(session, { runId, name: schema });
  await session.close();
}

function runIdsOf({ context, run }: Population): string[] {
  return [run.report, ...(context.step?.earlier ?? [])].map(({ runId }) => runId);
}

function withRejectsInDoubt(report: ObjectReport): ObjectReport {
  const warning = 'Its process ended just after the commit, so "tidemark rejects" may lack its rejected rows.';
  return report.rejected > 0 ? { ...report, warnings: [...report.warnings, warning] } : report;
}
