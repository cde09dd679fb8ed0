/** The jobs of the person on call. */
import type { StatusDetails } from './overview';
import type { RunReport } from './runs';

export interface OperationRequests {
  /** A selector names objects, replicated tables or a batch; none means all. `details` adds what the Overview shows. */
  status: { selectors: string[]; details?: boolean };
  /** Sends a test message to these notifications, or to all. */
  notify: { names: string[] };
  /** Without `yes` it only lists. */
  prune: { selectors: string[]; yes?: boolean };
  logSetup: LogRequest;
  logDrop: LogRequest;
}

export interface LogRequest {
  source: string;
  /** Without it the statements are only listed. */
  yes?: boolean;
  /** The connection that runs them; by default the source's. */
  connection?: string;
}

export interface LogReport {
  source: string;
  /** The one that runs the statements, with its address. */
  connection: string;
  /** `problem` is null where the need is met. */
  needs: { need: string; problem: string | null }[];
  statements: string[];
  notes: string[];
  status: 'listed' | 'applied' | 'unchanged' | 'failed';
  environment: string;
  target: string;
}

export interface OperationResults {
  status: StatusReport;
  logSetup: LogReport;
  logDrop: LogReport;
  notify: { notifications: { name: string; status: 'succeeded' | 'failed' | 'skipped'; error: string | null }[] };
  prune: { leftovers: Leftover[]; environment: string; target: string };
}

export type State = 'ok' | 'stale' | 'failed' | 'never';

export interface StatusLine {
  name: string;
  /** A log has its source's name. */
  kind: 'object' | 'replication' | 'batch' | 'log';
  state: State;
  /** ISO 8601: when it last succeeded. */
  lastSuccess: string | null;
  /** Of its table; for a batch, those that its last success read. */
  rows: number | null;
  /** Why it is failed or stale. */
  error: string | null;
  /** The run that the state goes by. */
  runId: string | null;
  log?: {
    /** The log written since the position of the object that is furthest behind. */
    lagBytes: number | null;
    furthestBehind: string | null;
    /** The log that the server keeps for this target. */
    retainedBytes: number | null;
    /** ISO 8601: when a load recorded these figures. Null where the source has just given them. */
    recordedAt: string | null;
    /** All of that, as a phrase. */
    summary: string;
  };
}

export interface StatusReport {
  objects: StatusLine[];
  /** The names of what `prune` would list. */
  leftovers: string[];
  details?: StatusDetails;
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
