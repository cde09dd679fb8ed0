import type { ObjectReport } from '../../server/src/protocol/runs';
import { Side, type Session } from '../support/postgres';
import type { History, Table } from './history';

export type { Side };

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
  judge(target: Session, span: Span, reports: ObjectReport[]): Promise<'before' | 'after'>;
}

export interface Unit {
  name: string;
  owns(report: ObjectReport): boolean;
  observe(target: Session, history: History): Promise<Observation>;
}

export interface Workload {
  name: string;
  /** A command that is run once, before the first run. */
  setUp?: string[];
  command: string[];
  /** Has the connections `source` and `target` to use. */
  catalog: object;
  /** Where the tables that keep changing are. */
  written: Side;
  tables: Table[];
  units: Unit[];
}
