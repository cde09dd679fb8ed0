import type { ObjectReport } from '../../server/src/protocol/runs';
import type { Kind, Side } from './fault';
import type { History, Table } from './history';
import type { Reader, Site, Source, Target } from './places/place';
import type { Executor } from './places/runner';

/** A broken promise, as opposed to a failure of the harness. */
export class Finding extends Error {}

export interface Span {
  history: History;
  /** The source's last step when the run began. It cannot have read an earlier one. */
  from: number;
}

/** What must change as a whole or not at all, as it stood at one moment. */
export interface Observation {
  /**
   * Looks again after a run. Throws a `Finding` unless the unit is as observed, or exactly as a whole run leaves it.
   * `reports` are what the run said about the unit, if it said anything.
   */
  judge(target: Reader, span: Span, reports: ObjectReport[]): Promise<'before' | 'after'>;
}

export interface Unit {
  name: string;
  owns(report: ObjectReport): boolean;
  observe(target: Reader, history: History): Promise<Observation>;
}

export interface Workload {
  name: string;
  /** Its share of the faults. */
  weight: number;
  /** Where the tables that keep changing are. */
  source(site: Site, target: Target): Promise<Source>;
  /** By default, a PostgreSQL server. */
  target?(site: Site): Promise<Target>;
  /** By default, a command does its own work. */
  executor?(site: Site, env: Record<string, string>): Promise<Executor>;
  /** What can go wrong on each side, as often as it is listed. */
  kinds: Partial<Record<Side, readonly Kind[]>>;
  /** A kill comes up to so long after its point, to reach work that makes no traffic. */
  lagMs?: number;
  /** A command that is run once, before the first run. */
  setUp?: string[];
  command: string[];
  /** Has the connections `source` and `target` to use. */
  catalog: object;
  tables: Table[];
  /** How many each table starts with, if it needs more than others. */
  rows?: number;
  units: Unit[];
}
