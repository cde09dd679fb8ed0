import type { Database } from 'node-sqlite3-wasm';
import type { FieldMetadata } from '../common/metadata';
import { describeObject } from './describe';

const VIEW = 'tidemark_described_query';

/** As a view's: by the values that it gives. */
export function queryFields(database: Database, sql: string): FieldMetadata[] {
  database.run(`create temp view ${VIEW} as select * from ${sql}`);
  try {
    return describeObject(database, { name: VIEW, kind: 'query' }, { enabled: true }, new Set()).fields;
  } finally {
    database.run(`drop view temp.${VIEW}`);
  }
}
