import type { Settings } from '../history';
import type { Field, Table, Values } from '../table';

/** One change of the table. Rows are named by their `v`. */
export type Change =
  | { kind: 'create' | 'drop' | 'truncate' }
  | { kind: 'insert'; values: Values }
  | { kind: 'update'; v: string; values: Values }
  | { kind: 'delete'; v: string }
  | { kind: 'add'; field: Field; value: string | null }
  | { kind: 'remove' | 'retype'; field: Field }
  | { kind: 'rename'; field: Field; from: string };

export interface Writer {
  /** The time that a row written now gets, in milliseconds. */
  clock(): Promise<number>;
  apply(change: Change): Promise<void>;
}

export interface Transaction extends Writer {
  /** The first phase of a two-phase commit, where the source has one. */
  prepare(): Promise<void>;
  end(how: 'commit' | 'rollback'): Promise<void>;
}

/** One history's table. What it applies itself is committed at once. */
export interface Source extends Writer {
  url(login: Settings['login']): string;
  begin(): Promise<Transaction>;
  /** Called before each load, when the table's rows are the committed ones. */
  flush?(): void;
  close(): Promise<void>;
}

export interface Traits {
  /** A server has logins and writers that overlap. A file has one writer at a time. */
  isServer: boolean;
  hasPrimaryKeys: boolean;
  /** Whether a table can be dropped and made again, which is more than rewriting its rows. */
  hasTables: boolean;
  followsRenames: boolean;
}

export interface SourceDriver extends Traits {
  open(table: Table, folder: string): Promise<Source>;
  close(): Promise<void>;
}
