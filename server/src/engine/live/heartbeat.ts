import { setTimeout as sleep } from 'node:timers/promises';
import type { Endpoint } from '../../db/endpoint';
import { messageOf } from '../../protocol/failure';
import type { JobEvent, ObjectProgress, RunReport } from '../../protocol/jobs';
import type { JobContext } from '../context';
import type { Board } from './board';

const BEAT_MS = 1000;

/** While `job` has a run, other processes can see its progress and abort it. */
export async function withHeartbeat<T>(context: JobContext, job: (context: JobContext) => Promise<T>): Promise<T> {
  const heartbeat = new Heartbeat(context);
  try {
    const result = await job(heartbeat.context);
    await heartbeat.stop(null);
    return result;
  } catch (error) {
    await heartbeat.stop(messageOf(error));
    throw error;
  }
}

class Heartbeat {
  readonly context: JobContext;
  private readonly aborting = new AbortController();
  private readonly stopping = new AbortController();
  private readonly progress = new Map<string, ObjectProgress>();
  private readonly abort = (): void => this.aborting.abort(this.outer.signal.reason);
  private beating?: Promise<void>;
  private error: string | null = null;

  constructor(private readonly outer: JobContext) {
    if (outer.signal.aborted) this.abort();
    outer.signal.addEventListener('abort', this.abort);
    this.context = {
      ...outer,
      signal: this.aborting.signal,
      emit: (event) => {
        this.note(event);
        outer.emit(event);
      },
      // A run's outcome does not depend on its being watched.
      watch: (run, target) => void (this.beating ??= this.beat(run, target).catch(() => undefined)),
    };
  }

  async stop(error: string | null): Promise<void> {
    this.error = error;
    this.outer.signal.removeEventListener('abort', this.abort);
    this.stopping.abort();
    await this.beating;
  }

  private note(event: JobEvent): void {
    if (event.type === 'run') {
      for (const name of event.objects)
        this.progress.set(name, { name, phase: 'waiting', rows: 0, estimatedRows: null });
    } else if (event.type === 'progress') {
      const { name, phase, rows, estimatedRows } = event;
      this.progress.set(name, { name, phase, rows, estimatedRows });
    }
  }

  private async beat(run: RunReport, findTarget: () => Endpoint): Promise<void> {
    const { signal } = this.stopping;
    const target = findTarget();
    const board = await boardOf(target);
    if (run.dryRun) return;
    const pause = (): Promise<void> => sleep(BEAT_MS, undefined, { signal }).catch(() => undefined);
    signal.addEventListener('abort', () => board.interrupt?.());
    // A short run is spared the connection.
    if (target.kind !== 'embedded') await pause();
    for (; !signal.aborted && run.status === 'running'; await pause()) {
      if (await board.post(this.snapshot(run)).catch(() => false)) this.aborting.abort();
    }
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
    await board.close(this.ended(run));
  }

  private snapshot(run: RunReport): RunReport {
    const ended = new Set(run.objects.map(({ name }) => name));
    return { ...run, progress: [...this.progress.values()].filter(({ name }) => !ended.has(name)) };
  }

  private ended(run: RunReport): RunReport {
    if (run.status !== 'running') return run;
    const finishedAt = new Date().toISOString();
    if (this.aborting.signal.aborted) return { ...run, finishedAt, status: 'aborted' };
    return { ...run, finishedAt, status: 'failed', error: this.error };
  }
}

/** Loaded late, so that a job without a run starts without them. */
async function boardOf(target: Endpoint): Promise<Board> {
  if (target.kind === 'embedded') return new (await import('./file-board.js')).FileBoard(target);
  return new (await import('./table-board.js')).TableBoard(target);
}
