/** The scheduler's look for what no run can tell of: runs that lost their process, and what has gone stale. */
import type { Session } from '../../../db/common/session';
import { capabilitiesOf } from '../../../db/registry';
import type { StatusLine } from '../../../protocol/operations';
import { systemClock } from '../../runtime/clock';
import { claimDeadRuns, unannouncedAmong } from '../../state/announcements';
import { withExistingState } from '../../state/existing-state';
import { markLogTold } from '../../state/logs';
import { markToldStale, recordLoss } from '../../state/outcomes';
import { expireHistory } from '../../state/retention';
import { Announcer, listeners } from '../notifications/announcer';
import { watchSharedRuns } from '../notifications/shared-runs';
import { assessLogs } from '../status/logs';
import { readRecords, readUnended, undoneBy, type Records } from '../status/records';
import { assess, RUN_KINDS } from '../status/states';
import type { ScheduledTask, Tick } from './tick';

/** To open an embedded database takes a second, and keeps other commands out of it. */
const PERIOD_MS = { server: 15_000, embedded: 60_000 };
const EXPIRY_PERIOD_MS = 3_600_000;
/** A run that has only lost its connection holds its record again by then. */
const SECOND_LOOK_MS = 2000;

export function watchTask(): ScheduledTask {
  let due = -Infinity;
  let expired = -Infinity;
  return async (tick) => {
    const { project, context, now } = tick;
    const { notifications, openLineage, historyRetention } = project.catalog;
    const time = now.getTime();
    const isWatched = notifications.size > 0 || openLineage !== undefined;
    const mustExpire =
      historyRetention !== undefined && Math.abs(time - expired) >= Math.min(EXPIRY_PERIOD_MS, historyRetention * 1000);
    if (!mustExpire && !(isWatched && time >= due)) return isWatched ? tick.wakeBy(new Date(due)) : undefined;
    const target = project.target();
    due = time + PERIOD_MS[capabilitiesOf(target).singleSession ? 'embedded' : 'server'];
    await withExistingState(target, context.signal, async (session) => {
      if (isWatched) await announceDead(session, tick);
      if (isWatched) await watchSharedRuns(session, project, context);
      if (listeners(project, 'stale').length > 0) due = Math.min(due, await announceStale(session, tick));
      if (mustExpire) await expireHistory(session, historyRetention);
      if (mustExpire) expired = time;
    });
    if (isWatched) tick.wakeBy(new Date(due));
  };
}

async function announceDead(session: Session, { project, context }: Tick): Promise<void> {
  const idsOf = (runs: { runId: string }[]): string[] => runs.map(({ runId }) => runId);
  const suspects = await unannouncedAmong(session, idsOf((await readUnended(session, project)).dead));
  if (suspects.length === 0) return;
  await (context.clock ?? systemClock).sleep(SECOND_LOOK_MS, context.signal);
  const dead = (await readUnended(session, project)).dead.filter(({ runId }) => suspects.includes(runId));
  const claimed = await claimDeadRuns(session, idsOf(dead));
  for (const run of dead.filter(({ runId }) => claimed.includes(runId))) {
    await recordLoss(session, run, undoneBy(run));
    await context.watcher?.ended(run, project);
  }
}

/** Answers with the time at which the next one goes stale. */
async function announceStale(session: Session, tick: Tick): Promise<number> {
  const { project, now } = tick;
  const records = await readRecords(session, project);
  await announceStaleLogs(session, tick, records);
  const told = new Set(records.outcomes.flatMap(({ kind, name, toldStale }) => (toldStale ? `${kind} ${name}` : [])));
  const untold = assess(project, records, now).assessed.flatMap(({ line, staleness }) => {
    const subject = { kind: RUN_KINDS[line.kind], name: line.name };
    return staleness && !told.has(`${subject.kind} ${subject.name}`) ? { subject, line, ...staleness } : [];
  });
  const stale = untold.filter(({ from }) => from <= now.getTime());
  const claimed =
    stale.length > 0
      ? await markToldStale(
          session,
          stale.map(({ subject }) => subject),
          true,
        )
      : [];
  if (claimed.length > 0) {
    const own = new Set(claimed.map(({ kind, name }) => `${kind} ${name}`));
    const objects = stale
      .filter(({ subject }) => own.has(`${subject.kind} ${subject.name}`))
      .map(({ line, why }) => ({ ...line, error: why }));
    if (!(await sendStale(objects, tick))) await markToldStale(session, claimed, false);
  }
  return untold.reduce((next, { from }) => (from > now.getTime() ? Math.min(next, from) : next), Infinity);
}

/** Tells of each once, until it has recovered. */
async function announceStaleLogs(session: Session, tick: Tick, records: Records): Promise<void> {
  for (const { line, reader, toldStale } of await assessLogs(session, tick.project, records, tick.context.signal)) {
    const isStale = line.state === 'stale';
    // Old figures, from a source that can't be asked, show no recovery.
    if (isStale === toldStale || (!isStale && line.log?.recordedAt)) continue;
    const isClaimed = await markLogTold(session, reader, isStale);
    if (isClaimed && isStale && !(await sendStale([line], tick))) await markLogTold(session, reader, false);
  }
}

/** Answers whether it was delivered. */
async function sendStale(objects: StatusLine[], { project, context }: Tick): Promise<boolean> {
  const announcer = new Announcer(context);
  const sending = announcer.send({ event: 'stale', ...project.place, objects }, listeners(project, 'stale'), project);
  await announcer.drain();
  return sending;
}
