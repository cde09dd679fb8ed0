/** SQLite blocks its thread, so it has one of its own, which can be stopped at any point. */
import fs from 'node:fs';
import { parentPort } from 'node:worker_threads';
import { Database } from 'node-sqlite3-wasm';
import type { ObjectMetadata } from '../../catalog/metadata';
import type { QueryReport } from '../../protocol/jobs';
import type { ObjectStructure } from '../structure';
import { Cursor, type Batch, type CursorRequest } from './cursor';
import { describeObjects } from './describe';
import { describeStructures } from './describe-structures';
import { runSelect } from './query';

// The driver locks by making a folder, then takes its own lock for a live writer's, and so never rolls a hot journal
// back. A private copy needs no lock, and nothing else in this thread makes folders.
fs.mkdirSync = (): undefined => undefined;

let database: Database;
let cursor: Cursor | undefined;

const calls = {
  open(path: string): void {
    database = new Database(path, { fileMustExist: true });
    // Only in this mode is a write-ahead log read without shared memory. The first read recovers the copy.
    database.exec('pragma locking_mode = exclusive; pragma synchronous = off; select count(*) from sqlite_schema');
  },
  describe: (): ObjectMetadata[] => describeObjects(database),
  structures: (): ObjectStructure[] => describeStructures(database),
  query: (sql: string): QueryReport => runSelect(database, sql),
  start(request: CursorRequest): void {
    cursor?.close();
    cursor = new Cursor(database, request);
  },
  next(): Batch {
    if (!cursor) throw new Error('No read was started.');
    return cursor.next();
  },
};

export type Calls = typeof calls;
export type Reply = { result: unknown } | { error: string };

parentPort?.on('message', ({ name, argument }: { name: keyof Calls; argument: never }) => {
  try {
    parentPort?.postMessage({ result: calls[name](argument) } satisfies Reply);
  } catch (error) {
    parentPort?.postMessage({ error: error instanceof Error ? error.message : String(error) } satisfies Reply);
  }
});
