import type { Database, Session } from '../../support/postgres';
import type { Change, History } from '../history';
import type { Peer } from './peer';
import type { Servers } from './servers';

export type Reader = Pick<Session, 'query'>;

/** What a source or a target is made from. */
export interface Site {
  servers: Servers;
  /** The catalog's. */
  folder: string;
  history: History;
}

interface Place {
  /** The catalog's connection. */
  url: string;
  env?: Record<string, string>;
  /** Absent where nothing passes over a network. */
  peer?: Peer;
  remove(): Promise<void>;
}

export interface Transaction {
  /** When it began, as PostgreSQL prints a time. */
  stamp: string;
  commit(changes: Change[], step: number): Promise<void>;
}

/** Has the history's tables, which are empty at first. */
export interface Source extends Place {
  /** A slow one stays open while quick ones commit. */
  begin(pace: 'quick' | 'slow'): Promise<Transaction>;
  /** After an error: throws it unless the server crashed, and answers with the last step that was committed. */
  recover?(error: unknown): Promise<number>;
}

export interface Target extends Place {
  database?: Database;
  look<T>(work: (reader: Reader) => Promise<T>): Promise<T>;
}

export function stampNow(): string {
  return new Date()
    .toISOString()
    .replace('T', ' ')
    .replace(/\.?0*Z/, '+00');
}
