import { setTimeout as sleep } from 'node:timers/promises';
import type { JobEvent, ObjectProgress, RunReport } from '../../protocol/runs';
import type { JobContext } from './context';
import type { Project } from './project';
import { statusFilesOf } from './status-files';
import { StatusTable, type StatusStore } from './status-table';

const BEAT_MS = 1000;

/** Until it is stopped, other processes can see the run's progress and abort it. */
export class Heartbeat {
  /** Is aborted on their request too, and notes the progress that passes through it. */
  readonly context: JobContext;
  private readonly aborting = new AbortController();
  private readonly stopping = new AbortController();
  private readonly progress = new Map<string, ObjectProgress>();
  private readonly abort = (): void => this.aborting.abort(this.outer.signal.reason);
  private readonly beating: Promise<void>;

  constructor(
    private readonly run: RunReport,
    project: Project,
    private readonly outer: JobContext,
  ) {
    if (outer.signal.aborted) this.abort();
    outer.signal.addEventListener('abort', this.abort);
    const emit = (event: JobEvent): void => {
      this.note(event);
      outer.emit(event);
    };
    this.context = { ...outer, signal: this.aborting.signal, emit };
    // A run's outcome does not depend on its being watched.
    this.beating = run.dryRun ? Promise.resolve() : this.beat(project).catch(() => undefined);
  }

  /** Call it once the run has ended. */
  async stop(): Promise<void> {
    this.outer.signal.removeEventListener('abort', this.abort);
    this.stopping.abort();
    await this.beating;
  }

  private note(event: JobEvent): void {
    if (event.type === 'run.started') {
      for (const name of event.objects)
        this.progress.set(name, { name, phase: 'waiting', rows: 0, estimatedRows: null });
    } else if (event.type === 'object.progress') {
      const { name, phase, rows, estimatedRows } = event;
      this.progress.set(name, { name, phase, rows, estimatedRows });
    }
  }

  private async beat(project: Project): Promise<void> {
    const { signal } = this.stopping;
    const target = project.target();
    const files = statusFilesOf(target);
    const store: StatusStore = files ?? new StatusTable(target);
    const pause = (): Promise<void> => sleep(BEAT_MS, undefined, { signal }).catch(() => undefined);
    signal.addEventListener('abort', () => store.interrupt?.());
    // A short run does without the connection.
    await (files ? Promise.resolve() : pause());
    for (; !signal.aborted && this.run.status === 'running'; await pause()) {
      if (await store.post(this.snapshot()).catch(() => false)) this.aborting.abort();
    }
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
    await store.close(this.run);
  }

  private snapshot(): RunReport {
    const ended = new Set(this.run.objects.map(({ name }) => name));
    return { ...this.run, progress: [...this.progress.values()].filter(({ name }) => !ended.has(name)) };
  }
}
