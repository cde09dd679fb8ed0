/** What follows a job's runs: notifications, OpenLineage and `historyRetention`. */
import { explain, messageOf, UsageFailure } from '../../../protocol/failure';
import type { RunReport } from '../../../protocol/runs';
import type { JobContext, RunWatcher } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { newRunReport } from '../../runtime/run';
import { withExistingState } from '../../state/existing-state';
import { expireHistory } from '../../state/retention';
import { Announcer } from './announcer';

/** A scheduler meets the same obstacle at each turn. */
const REPEAT_AFTER_MS = 3_600_000;

export class JobWatcher implements RunWatcher {
  readonly announcer: Announcer;
  private readonly obstacles = new Map<string, number>();
  /** A run of the job's own has ended, which has told of whatever the job throws. */
  private hasEnded = false;

  constructor(
    private readonly context: JobContext,
    private readonly isScheduler: boolean,
  ) {
    this.announcer = new Announcer(context);
  }

  started(run: RunReport, project: Project): void {
    this.announcer.started(run, project);
  }

  async ended(run: RunReport, project: Project): Promise<void> {
    const isStep = run.parentRunId !== undefined;
    this.hasEnded ||= !isStep;
    await this.announcer.ended(run, project, { unlessRepeated: this.isScheduler && run.kind === 'merge' });
    if (!isStep && !this.isScheduler && run.status === 'succeeded' && run.recorded !== false)
      await this.expire(project);
  }

  async failedToStart(kind: RunReport['kind'] | 'schedule', error: unknown, batch?: string): Promise<void> {
    if (error instanceof UsageFailure || this.context.signal.aborted || (this.hasEnded && !this.isScheduler)) return;
    const key = `${kind} ${batch}`;
    if (Date.now() - (this.obstacles.get(key) ?? -Infinity) < REPEAT_AFTER_MS) return;
    this.obstacles.set(key, Date.now());
    const project = await Project.openAsItIs(this.context).catch(() => undefined);
    if (!project) return;
    const { message, failure } = explain(error);
    const details = { status: 'failed', error: message, failure, batch, recorded: false } as const;
    const run = newRunReport({ kind: 'batch', project, context: this.context, details });
    this.announcer.notify('failed', { ...run, finishedAt: run.startedAt }, project, kind);
  }

  private async expire(project: Project): Promise<void> {
    const seconds = project.catalog.historyRetention;
    if (seconds === undefined) return;
    try {
      await withExistingState(project.target(), this.context.signal, (session) => expireHistory(session, seconds));
    } catch (error) {
      const message = `The runs that are past "historyRetention" were not removed. ${messageOf(error)}`;
      if (!this.context.signal.aborted) this.context.emit({ type: 'notice', message, warning: true });
    }
  }
}
