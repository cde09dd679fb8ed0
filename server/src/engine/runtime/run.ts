/** The life of every run: its report, its record in the target, its heartbeat, its abort and its events. */
import type { CatalogObject } from '../../catalog/model/model';
import type { Session } from '../../db/common/session';
import { databaseExists } from '../../db/connect';
import { detailOf, messageOf } from '../../protocol/failure';
import type { ObjectProgress, ObjectReport, RunReport, RunTime } from '../../protocol/runs';
import { withExistingState } from '../state/existing-state';
import { recoverPromotions } from '../state/promotions';
import { holdRun, recordRunEnd, recordRunStart } from '../state/runs';
import { prepareTarget, stateVersion } from '../state/schema';
import { Connections } from './connections';
import type { JobContext } from './context';
import { Heartbeat } from './heartbeat';
import type { Project } from './project';
import { failureReport, finished, newRunId } from './reports';
import { retrying } from './retry';

export interface RunStart {
  kind: RunReport['kind'];
  project: Project;
  context: JobContext;
  dryRun?: boolean;
  /** The run changes nothing, so it does not create a target that is missing. */
  looksOnly?: boolean;
  /** Neither the target's history nor a heartbeat shows the run. */
  leavesNoTrace?: boolean;
  details?: Partial<RunReport>;
  /** Lends a session that the caller keeps open, which then records the run in place of one of its own. */
  recorder?: <T>(work: (session: Session) => Promise<T>) => Promise<T>;
  part?: RunPart;
}

/** This process does one part of a run that several share. Whoever hands out the parts shows its progress, and ends it. */
export interface RunPart {
  /** Is told of each session before work commits in it, and throws if another process has taken the part over. */
  enlist?(session: Session): Promise<void>;
  /** Another process may have been at this part. */
  isRepeat?: boolean;
}

/** Runs `work` as one run. However that ends, the run's report is complete and recorded before this settles. */
export async function withRun<T>(start: RunStart, work: (run: Run) => Promise<T>): Promise<T> {
  const report = newRunReport(start);
  const heartbeat = start.part || start.leavesNoTrace ? undefined : new Heartbeat(report, start.project, start.context);
  const run = new Run(report, start, heartbeat?.context ?? start.context);
  const watcher = start.part || start.dryRun ? undefined : start.context.watcher;
  watcher?.started(report, start.project);
  try {
    const result = await work(run);
    if (!start.part) await run.end();
    return result;
  } catch (error) {
    if (!start.part) await run.endAfter(error);
    throw error;
  } finally {
    await run.close();
    await heartbeat?.stop();
    await watcher?.ended(report, start.project);
  }
}

export function newRunReport({ kind, project, context, dryRun, details }: RunStart): RunReport {
  const startedAt = new Date().toISOString();
  const { batch, parentRunId, stepKey } = context.step ?? {};
  return {
    runId: newRunId(startedAt),
    kind,
    status: 'running',
    ...project.place,
    startedAt,
    finishedAt: null,
    error: null,
    objects: [],
    ...(dryRun && { dryRun }),
    ...(context.step && { batch, parentRunId, stepKey }),
    ...details,
  };
}

export class Run {
  readonly project: Project;
  readonly connections: Connections;
  readonly part: RunPart | undefined;
  private session: Session | undefined;
  private isRecorded = false;
  private hasAttempted = false;

  constructor(
    readonly report: RunReport,
    private readonly start: RunStart,
    /** The job's, which other processes can also abort. */
    readonly context: JobContext,
  ) {
    this.project = start.project;
    this.part = start.part;
    const create = start.dryRun || start.looksOnly ? 'in-memory' : 'yes';
    this.connections = new Connections(context, { create, enlist: start.part?.enlist });
  }

  /** What `$run_date` and `$run_time` stand for. */
  get time(): string | RunTime {
    return this.context.step?.runTime ?? this.report.startedAt;
  }

  /**
   * Sets the target up and records that the run has started, in one transaction with `prepare`, which must be safe to
   * repeat. A dry run rolls that back. A run that never begins is added to the target's history if there is one.
   */
  async begin<T>(prepare: (session: Session) => Promise<T>, { firstContact = true } = {}): Promise<T> {
    const { dryRun, recorder = async (work) => work(await this.recorder()) } = this.start;
    const record = async (session: Session): Promise<T> => {
      if (!dryRun) await recoverPromotions(session);
      const steps = async (): Promise<T> => {
        await prepareTarget(session, []);
        const prepared = await prepare(session);
        await recordRunStart(session, this.report);
        return prepared;
      };
      return session.transaction(steps, { rollBack: dryRun });
    };
    const { context, project } = this;
    const prepared = await retrying({ context, name: project.target().name, firstContact }, () => recorder(record));
    this.isRecorded = true;
    return prepared;
  }

  /** Creates nothing. */
  async targetHasState(): Promise<boolean> {
    const target = this.project.target();
    const look = async (): Promise<boolean> => (await stateVersion(await this.recorder())) > 0;
    return (
      (await databaseExists(target)) && retrying({ context: this.context, name: target.name, firstContact: true }, look)
    );
  }

  /** The session that records the run, opened anew if it was lost. It has no signal, as it has to record an abort. */
  async recorder(): Promise<Session> {
    if (this.session?.usable) return this.session;
    await this.session?.close();
    this.session = await this.connections.open(this.project.target(), {});
    if (this.isRecorded) await holdRun(this.session, this.report.runId);
    return this.session;
  }

  announce(objects: string[]): void {
    const { runId, environment, target, batch } = this.report;
    this.context.emit({ type: 'run.started', runId, environment, target, objects, ...(batch && { batch }) });
  }

  add(report: ObjectReport): void {
    this.report.objects.push(report);
    this.context.emit({ type: 'object.finished', report });
  }

  notify(message: string): void {
    this.context.emit({ type: 'notice', message });
  }

  /** Tells how far the work on an object has come, under the name of its report. */
  progressOf(object: CatalogObject, name = object.name): Progress {
    const estimatedRows = object.metadata.estimatedRows ?? null;
    return (phase, rows) => this.context.emit({ type: 'object.progress', name, phase, rows, estimatedRows });
  }

  failure(name: string, error: unknown): ObjectReport {
    return failureReport(name, error, this.context);
  }

  /** For work whose failure is the whole job's: it is reported under `name`, and then thrown. */
  async attempt<T>(name: string, work: () => Promise<T>): Promise<T> {
    this.hasAttempted = true;
    try {
      return await work();
    } catch (error) {
      this.report.objects.push(this.failure(name, error));
      throw error;
    }
  }

  /** For work that has more to do once its end is recorded. */
  async end(): Promise<void> {
    if (this.report.status !== 'running') return;
    Object.assign(this.report, finished(this.report));
    await this.recordEnd();
  }

  /** A job that throws before it has begun or attempted anything leaves no run. */
  async endAfter(error: unknown): Promise<void> {
    const { report } = this;
    const { aborted } = this.context.signal;
    if (!aborted && !this.hasAttempted) Object.assign(report, { error: messageOf(error), failure: detailOf(error) });
    Object.assign(report, finished(report), { status: aborted ? 'aborted' : 'failed' });
    if (this.isRecorded || this.hasAttempted) await this.recordEnd();
    else report.recorded = false;
  }

  async close(): Promise<void> {
    await this.connections.close();
    await this.session?.close();
  }

  private async recordEnd(): Promise<void> {
    const { report, session, start } = this;
    const record = (state: Session): Promise<boolean> => recordRunEnd(state, report).then(() => true);
    if (start.leavesNoTrace) report.recorded = false;
    else if (!start.dryRun) {
      const inRecorder = this.isRecorded ? (start.recorder?.(record) ?? (session && record(session))) : undefined;
      const isKept = (await inRecorder?.catch(() => false)) || (await this.inHistory(record));
      if (!isKept && !this.isRecorded) report.recorded = false;
    }
    this.context.emit({ type: 'run.finished', report });
  }

  /** The run's outcome does not depend on this. */
  private async inHistory(record: (state: Session) => Promise<boolean>): Promise<boolean> {
    try {
      return (await withExistingState(this.project.target(), undefined, record)) ?? false;
    } catch (error) {
      // A failed run has most likely just said the same thing about the same server.
      if (this.report.status === 'succeeded')
        this.notify(`This run is not in the target's history. ${messageOf(error)}`);
      return false;
    }
  }
}

export type Progress = (phase: ObjectProgress['phase'], rows: number) => void;
