/** The jobs of the person on call. */
import type { RunReport } from './runs';

export interface OperationRequests {
  /** A selector names objects, replicated tables or a batch; none means all. */
  status: { selectors: string[] };
  /** Sends a test message to these notifications, or to all. */
  notify: { names: string[] };
  /** Without `yes` it only lists. */
  prune: { selectors: string[]; yes?: boolean };
}

export interface OperationResults {
  status: StatusReport;
  notify: { notifications: { name: string; status: 'succeeded' | 'failed' | 'skipped'; error: string | null }[] };
  prune: { leftovers: Leftover[]; environment: string; target: string };
}

export type State = 'ok' | 'stale' | 'failed' | 'never';

export interface StatusLine {
  name: string;
  kind: 'object' | 'replication' | 'batch';
  state: State;
  /** ISO 8601: when it last succeeded. */
  lastSuccess: string | null;
  /** Of its table; for a batch, those that its last success read. */
  rows: number | null;
  /** Why it is failed or stale. */
  error: string | null;
  /** The run that the state goes by. */
  runId: string | null;
}

export interface StatusReport {
  objects: StatusLine[];
  /** The names of what `prune` would list. */
  leftovers: string[];
  environment: string;
  target: string;
}

/** What the target keeps of an object that has left the catalog, or has moved to another table. */
export interface Leftover {
  name: string;
  table: string | null;
  /** A phrase for each thing that goes. */
  removes: string[];
  status: 'listed' | 'removed' | 'kept' | 'failed';
  /** Why it, or its table, stays. */
  reason: string | null;
}

export const NOTIFICATION_EVENTS = ['failed', 'recovered', 'succeeded', 'drift', 'stale'] as const;
export type NotificationEvent = (typeof NOTIFICATION_EVENTS)[number];

/** What a webhook gets. */
export type Notice =
  | ({ event: Exclude<NotificationEvent, 'stale'> } & Omit<RunReport, 'runId' | 'kind'> & {
        runId: string | null;
        kind: RunReport['kind'] | 'schedule';
      })
  | { event: 'stale' | 'test'; environment: string; target: string; objects: StatusLine[] };
