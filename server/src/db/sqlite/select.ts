import type { Database } from 'node-sqlite3-wasm';

export function select<Row>(database: Database, sql: string, ...values: string[]): Row[] {
  return database.all(sql, values) as Row[];
}
