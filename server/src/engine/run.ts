import { randomBytes } from 'node:crypto';
import type { Session } from '../db/session';
import { messageOf } from '../protocol/failure';
import type { ObjectReport, Outcome, RunReport } from '../protocol/jobs';
import type { JobContext } from './context';
import type { Project } from './project';
import { withExistingState } from './state/existing-state';
import { recordRunEnd } from './state/runs';

export function objectReport(name: string, status: Outcome, error: string | null = null): ObjectReport {
  return { name, status, read: 0, inserted: 0, updated: 0, deleted: 0, rejected: 0, error, warnings: [] };
}

/** The report for something that threw: after an abort, whatever it threw is a consequence and not a cause. */
export function failureReport(name: string, error: unknown, context: JobContext): ObjectReport {
  context.trace?.(error);
  return context.signal.aborted ? objectReport(name, 'aborted') : objectReport(name, 'failed', messageOf(error));
}

/** For a report, from a reading of `performance.now()`. */
export function secondsSince(started: number): number {
  return Math.round(performance.now() - started) / 1000;
}

export function newRunId(startedAt = new Date().toISOString()): string {
  const stamp = startedAt.slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${stamp}-${randomBytes(3).toString('hex')}`;
}

/** What a run that ends now comes to. */
export function finished({ objects, error }: RunReport): Pick<RunReport, 'status' | 'finishedAt'> {
  const outcomes = new Set(objects.map((object) => object.status));
  const finishedAt = new Date().toISOString();
  if (outcomes.has('aborted')) return { status: 'aborted', finishedAt };
  return { status: outcomes.has('failed') || error !== null ? 'failed' : 'succeeded', finishedAt };
}

/** Collects one run's results and tells the caller of each. */
export class Run {
  readonly report: RunReport;

  constructor(
    kind: RunReport['kind'],
    private readonly project: Project,
    private readonly context: JobContext,
  ) {
    const startedAt = new Date().toISOString();
    this.report = {
      runId: newRunId(startedAt),
      kind,
      status: 'running',
      environment: project.environment,
      target: project.targetLabel(),
      startedAt,
      finishedAt: null,
      error: null,
      objects: [],
      ...context.parent,
    };
    context.watch?.(this.report, () => project.target());
  }

  announce(objects: string[]): void {
    const { runId, environment, target } = this.report;
    this.context.emit({ type: 'run', runId, environment, target, objects });
  }

  add(report: ObjectReport): void {
    this.report.objects.push(report);
    this.context.emit({ type: 'object', report });
  }

  failure(name: string, error: unknown): ObjectReport {
    return failureReport(name, error, this.context);
  }

  finish(): RunReport {
    return Object.assign(this.report, finished(this.report));
  }

  /** Records the finished run in the session that recorded its start, or else in a new one. */
  recordEnd(recorder: Session): Promise<void> {
    return recordRunEnd(recorder, this.report).catch(() => this.recordEndAnew());
  }

  /** For a run whose start is recorded. */
  async recordEndAnew(): Promise<void> {
    await this.record();
  }

  /** For a run whose start is not: it is added if the target has a history. The run's outcome does not depend on that. */
  async recordInHistory(): Promise<void> {
    if (!(await this.record())) this.report.recorded = false;
  }

  private async record(): Promise<boolean> {
    const add = (session: Session): Promise<boolean> => recordRunEnd(session, this.report).then(() => true);
    try {
      return (await withExistingState(this.project.target(), undefined, add)) ?? false;
    } catch (error) {
      // A failed run has most likely just said the same thing about the same server.
      if (this.report.status === 'succeeded') {
        this.context.emit({ type: 'notice', message: `This run is not in the target's history. ${messageOf(error)}` });
      }
      return false;
    }
  }
}
