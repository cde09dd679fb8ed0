/** SQLite blocks its thread, so it has one of its own, which can be stopped at any point. */
import { parentPort } from 'node:worker_threads';
import type { Database } from 'node-sqlite3-wasm';
import type { ViewText } from '../../sql/trace-query';
import type { FieldMetadata } from '../common/metadata';
import type { RowBatch } from '../common/query-rows';
import type { ObjectStructure } from '../common/structure';
import type { UpdateRules } from '../common/updates';
import { Cursor, type Batch, type CursorRequest } from './cursor';
import { describeObjects, listObjects, type DescribedObject, type Interest } from './describe';
import { queryFields } from './describe-query';
import { describeStructures } from './describe-structures';
import { openCopy, recoverCopy, type OpenFile } from './open-copy';
import { runSelect } from './query';
import { describeUpdateRules } from './update-rules';
import { viewTexts } from './view-texts';

let database: Database;
let cursor: Cursor | undefined;
let selected: Iterator<RowBatch, undefined> | undefined;

const calls = {
  recover: recoverCopy,
  open(file: OpenFile): void {
    database = openCopy(file);
  },
  names: (): string[] => listObjects(database).map(({ name }) => name),
  describe(interests?: Map<string, Interest>): DescribedObject[] {
    // No function can be defined while a statement is under way.
    cursor?.close();
    return describeObjects(database, interests);
  },
  queryFields: (sql: string): FieldMetadata[] => queryFields(database, sql),
  viewTexts: (): ViewText[] => viewTexts(database),
  schemaVersion: (): string => String(database.get('pragma schema_version')?.schema_version),
  structures: (): ObjectStructure[] => describeStructures(database),
  updateRules: (): UpdateRules[] => describeUpdateRules(database),
  query(sql: string): void {
    selected = runSelect(database, sql);
  },
  nextSelected: (): RowBatch | undefined => selected?.next().value,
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
