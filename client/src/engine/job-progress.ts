import type { JobEvent } from '../../../server/src/protocol/runs';
import { counted } from '../common/wording';
import { objectStatus } from './report-text';

/** The share of an object's progress that reading takes; the rest is its merge. */
const READING_SHARE = 0.9;

export interface ProgressStep {
  message: string;
  /** Percentage points gained since the last step. Absent while the amount of work is unknown. */
  increment?: number;
}

/** Turns a job's events into one bar that only moves forward, also when objects load side by side. */
export class JobProgress {
  private total = 0;
  private finished = 0;
  private readonly shares = new Map<string, number>();

  advance(event: JobEvent): ProgressStep {
    switch (event.type) {
      case 'run.started':
        this.total = event.objects.length;
        return { message: `environment ${event.environment}, target ${event.target}` };
      case 'notice':
        return { message: event.message };
      case 'target.seen':
        return { message: `${event.running.length} running` };
      case 'run.finished':
        return { message: `run ${event.report.status}` };
      case 'object.finished':
        this.finished += 1;
        return this.step(event.report.name, objectStatus(event.report), 1);
      case 'object.progress': {
        const read = event.estimatedRows ? Math.min(event.rows / event.estimatedRows, 1) : 0;
        const activity = event.phase === 'waiting' ? 'waiting' : `${event.phase} ${counted(event.rows, 'row')}`;
        return this.step(event.name, activity, READING_SHARE * (event.phase === 'merging' ? 1 : read));
      }
    }
  }

  private step(name: string, activity: string, share: number): ProgressStep {
    if (this.total === 0) return { message: `${name}, ${activity}` };
    const before = this.shares.get(name) ?? 0;
    const gained = Math.max(share - before, 0);
    this.shares.set(name, before + gained);
    return {
      message: `${name}, ${activity} (${this.finished} of ${this.total} done)`,
      increment: (100 * gained) / this.total,
    };
  }
}
