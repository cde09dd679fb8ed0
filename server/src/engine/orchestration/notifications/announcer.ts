/** Decides who is told what. Messages leave in the background, and `drain` waits for them for a bounded time. */
import { resolveChannelUrl } from '../../../catalog/connections/channel-url';
import type { Notification } from '../../../catalog/model/operations';
import type { Session } from '../../../db/common/session';
import { messageOf } from '../../../protocol/failure';
import type { Notice, NotificationEvent } from '../../../protocol/operations';
import type { RunReport } from '../../../protocol/runs';
import type { JobContext } from '../../runtime/context';
import { sourceOf } from '../../runtime/known-objects';
import type { Project } from '../../runtime/project';
import { driftOf } from '../../runtime/reports';
import { withExistingState } from '../../state/existing-state';
import { followsFailure } from '../../state/outcomes';
import { deliver, postJson, withRetries } from './deliver';
import { lineageEvent, lineageUrl } from './open-lineage';
import { runWithoutValues } from './without-values';

/** How long a job's end waits for all that is still being sent. */
const DRAIN_MS = 12_000;

export class Announcer {
  private readonly pending = new Set<Promise<unknown>>();
  /** By run, the sending of its START, which its end has to follow. */
  private readonly starts = new Map<string, Promise<unknown>>();
  private readonly givingUp = new AbortController();

  constructor(private readonly context: JobContext) {}

  started(run: RunReport, project: Project): void {
    if (project.catalog.openLineage === undefined) return;
    const sending = this.sendLineage({ ...run, objects: [] }, project);
    this.starts.set(run.runId, sending);
    // Another worker may see the run's end.
    void sending.then(() => this.starts.delete(run.runId));
  }

  /** A step is told of by its batch. With `unlessRepeated`, a failure that follows a failure is not. */
  async ended(run: RunReport, project: Project, { unlessRepeated = false } = {}): Promise<void> {
    if (project.catalog.openLineage !== undefined) void this.sendLineage(run, project, this.starts.get(run.runId));
    if (run.parentRunId !== undefined || project.catalog.notifications.size === 0) return;
    const hasDrift = run.objects.some(
      (object) => driftOf(object).length > 0 || object.failure?.code === 'extract-needed',
    );
    if (hasDrift) this.notify('drift', run, project);
    // A check for drift that finds some has done its job.
    const isOnlyDrift =
      run.kind === 'extract' &&
      run.objects.every(({ error, failure }) => error === null || failure?.code === 'extract-needed');
    if (run.status !== 'succeeded') {
      if (hasDrift && isOnlyDrift) return;
      if (!(unlessRepeated && (await this.followsFailure(run, project)))) this.notify('failed', run, project);
      return;
    }
    const hasRecovered = listeners(project, 'recovered').length > 0 && (await this.followsFailure(run, project));
    if (hasRecovered) this.notify('recovered', run, project);
    this.notify('succeeded', run, project);
  }

  notify(
    event: Exclude<NotificationEvent, 'stale'>,
    run: RunReport,
    project: Project,
    kind: RunReport['kind'] | 'schedule' = run.kind,
  ): void {
    const told = listeners(project, event);
    if (told.length === 0) return;
    const { recorded, ...shown } = runWithoutValues(run, project);
    void this.send({ event, ...shown, kind, runId: recorded === false ? null : run.runId }, told, project);
  }

  /** Answers whether any of them got it. */
  async send(notice: Notice, notifications: Notification[], project: Project): Promise<boolean> {
    const sending = notifications.map((notification) =>
      this.inBackground(`The notification "${notification.name}" was not delivered.`, (signal) =>
        deliver(notification, notice, project, { ...this.context, signal }),
      ),
    );
    return (await Promise.all(sending)).includes(true);
  }

  async drain(): Promise<void> {
    const timer = setTimeout(() => this.givingUp.abort(), DRAIN_MS);
    while (this.pending.size > 0) await Promise.all(this.pending);
    clearTimeout(timer);
  }

  private sendLineage(run: RunReport, project: Project, after?: Promise<unknown>): Promise<boolean> {
    const ended = { ...run };
    return this.inBackground('An OpenLineage event was not delivered.', async (signal) => {
      const url = resolveChannelUrl(project.catalog.openLineage ?? '', 'http', project.variables, '"openLineage"');
      if (!url) return false;
      const event = lineageEvent(runWithoutValues(ended, project), project);
      const key = project.variables('OPENLINEAGE_API_KEY');
      await after;
      await withRetries({ ...this.context, signal }, (attempt) => postJson(lineageUrl(url), event, attempt, key));
      return true;
    });
  }

  private inBackground(failure: string, work: (signal: AbortSignal) => Promise<boolean>): Promise<boolean> {
    const sending = work(AbortSignal.any([this.givingUp.signal]))
      .catch((error: unknown) => {
        this.context.emit({ type: 'notice', message: `${failure} ${messageOf(error)}`, warning: true });
        return false;
      })
      .finally(() => this.pending.delete(sending));
    this.pending.add(sending);
    return sending;
  }

  private async followsFailure(run: RunReport, project: Project): Promise<boolean> {
    const sources =
      run.status === 'succeeded' && run.kind !== 'batch' ? run.objects.map(({ name }) => sourceOf(name)) : [];
    const look = (session: Session): Promise<boolean> => followsFailure(session, run, [...new Set(sources)]);
    return (await withExistingState(project.target(), undefined, look).catch(() => false)) ?? false;
  }
}

export function listeners({ catalog }: Project, event: NotificationEvent): Notification[] {
  return [...catalog.notifications.values()].filter(({ on }) => on.includes(event));
}
