import fs from 'node:fs';
import { Database } from 'node-sqlite3-wasm';

/**
 * Opens a private copy, and recovers it from its log or journal.
 *
 * The driver locks by making a folder, then takes its own lock for a live writer's, and so would never roll a hot journal
 * back. It has no setting against that, so it is kept from making the folder. It locks once, within this call.
 */
export function openCopy(path: string): Database {
  const database = new Database(path, { fileMustExist: true });
  const { mkdirSync } = fs;
  fs.mkdirSync = (): undefined => undefined;
  try {
    // Only in this mode is a write-ahead log read without shared memory. The first read recovers the copy.
    database.exec('pragma locking_mode = exclusive; pragma synchronous = off; select count(*) from sqlite_schema');
  } finally {
    fs.mkdirSync = mkdirSync;
  }
  return database;
}
