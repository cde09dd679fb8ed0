/**
 * The driver locks by making a folder, then takes its own lock for a live writer's, and so would never roll a hot journal
 * back. It opens files only by name. It has no setting against either, so its calls of `fs` are answered here.
 */
import fs from 'node:fs';
import { Database } from 'node-sqlite3-wasm';

/** In this mode it locks once, at the first read, and reads a write-ahead log without shared memory. */
const FIRST_READ = 'pragma locking_mode = exclusive; pragma synchronous = off; select count(*) from sqlite_schema';

/** Takes a copy's log or journal into it, so that it is one file that any number of threads can read. */
export function recoverCopy(path: string): void {
  withoutLocks(() => {
    const database = new Database(path, { fileMustExist: true });
    try {
      database.exec(`${FIRST_READ}; pragma journal_mode = off`);
    } finally {
      database.close();
    }
  });
}

/** A recovered copy that another thread holds open, and that may have lost its name. */
export interface OpenFile {
  path: string;
  descriptor: number;
}

/** The descriptor is only borrowed, so the database must never be closed. It ends with its thread. */
export function openCopy({ path, descriptor }: OpenFile): Database {
  const { openSync } = fs;
  fs.openSync = (): number => descriptor;
  let database: Database;
  try {
    database = new Database(path, { readOnly: true });
  } finally {
    fs.openSync = openSync;
  }
  withoutLocks(() => database.exec(FIRST_READ));
  return database;
}

function withoutLocks(work: () => void): void {
  const { mkdirSync } = fs;
  fs.mkdirSync = (): undefined => undefined;
  try {
    work();
  } finally {
    fs.mkdirSync = mkdirSync;
  }
}
