/** What the `status` job adds for the Overview. It holds names and counts, and no row's value. */
import type { FailureDetail } from './failure';
import type { FailedCheck } from './runs';

export interface StatusDetails {
  /** By a line's kind and name, as `object shop.public.orders`. */
  lines: Record<string, LineDetails>;
  /** The sources whose structure was seen to differ from their metadata file, with no extraction since. */
  drifted: string[];
  /** The next few slots of all batches, in order. `at` is ISO 8601. */
  upcoming: { batch: string; at: string }[];
  /** ISO 8601: when the first of what is fresh turns stale, if nothing runs. */
  nextStaleAt: string | null;
  /** The target serves one process at a time. */
  isExclusive: boolean;
}

export interface LineDetails {
  /** Oldest first. */
  recent: RecentRun[];
  isRunning?: boolean;
  /** These four are of its latest load or merge. */
  failure?: FailureDetail;
  checks?: Omit<FailedCheck, 'keys'>[];
  rejected?: number;
  drift?: string[];
  /** The rows that a verification found to differ, where no load has succeeded since. */
  differing?: number;
}

export interface RecentRun {
  /** Its start, in milliseconds since 1970. */
  at: number;
  failed: boolean;
  read: number;
  seconds: number;
}

export function lineKey({ kind, name }: { kind: string; name: string }): string {
  return `${kind} ${name}`;
}
