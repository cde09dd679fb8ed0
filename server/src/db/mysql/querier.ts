import type { FieldPacket } from 'mysql2';
import type { Value } from '../common/session';

export interface Answer {
  fields: FieldPacket[];
  rows: (Buffer | null)[][];
}

/** What setting up and watching a session need of a connection. */
export interface Querier {
  answer(sql: string): Promise<Answer>;
  value(sql: string): Promise<string>;
  run<Row = Record<string, Value>>(sql: string): Promise<Row[]>;
}
