/**
 * The WebAssembly build of SQLite can't take part in other programs' locks or share their write-ahead log. So it gets a
 * copy, and the user's file is only ever opened for reading.
 */
import { constants, createWriteStream, fstatSync, ftruncateSync, readSync, writeSync } from 'node:fs';
import { chmod, copyFile, open, realpath, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';
import { Failure } from '../../protocol/failure';
import { LogFollower, withFile, type Written } from './log-follower';

const MAGIC = 'SQLite format 3\0';
const ENCODING_AT = 59;
const UTF_8 = 1;
const ATTEMPTS = 20;
const PAUSE_MS = 25;
const CHUNK_BYTES = 1024 * 1024;
const IS_WINDOWS = process.platform === 'win32';
/** What Windows says of a journal that is being deleted, and of a part of a file that a writer has locked. */
const IN_USE = ['EPERM', 'EBUSY'];
const HEADER_BYTES = { database: 100, log: 32, journal: 28 };

interface Copy {
  path: string;
  /** The identity of the original. */
  file: string;
}

/** Copies the database into `folder` as it was at one moment. */
export async function copyDatabase(path: string, folder: string, signal?: AbortSignal): Promise<Copy> {
  const original = await databaseFile(path);
  const copy = join(folder, 'copy.db');
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const file = await fileIdentity(original);
    const isSound = await tryCopy(original, copy).catch((error: NodeJS.ErrnoException) => {
      if (IS_WINDOWS && attempt < ATTEMPTS && IN_USE.includes(error.code ?? '')) return false;
      throw error;
    });
    if (isSound && file === (await fileIdentity(original))) return { path: copy, file };
    await setTimeout(PAUSE_MS * attempt, undefined, { signal });
  }
  throw new Failure(
    'It kept changing while it was copied. Try again when it is quieter, or load a copy made with ' +
      'VACUUM INTO. A busy database can be read in WAL mode, if its writer keeps it open ' +
      'and does not truncate the log.',
  );
}

/** Answers whether the copy is sound. The database goes first: its log or journal then covers what was written since. */
async function tryCopy(original: string, copy: string): Promise<boolean> {
  const log = new LogFollower(`${original}-wal`);
  try {
    let before = await fingerprint(original);
    await copyIfThere(original, copy);
    for (let round = 0; round < ATTEMPTS; round++) {
      for (const suffix of ['-wal', '-journal']) await copyIfThere(original + suffix, copy + suffix);
      const after = await fingerprint(original);
      if (before === after) return true;
      // The log has started anew, and what it held is now in the database alone.
      const written = log.takeWritten();
      if (!written) return false;
      before = after;
      copyPages(original, copy, written);
    }
    return false;
  } finally {
    log.stop();
  }
}

function copyPages(from: string, to: string, { pages, pageSize }: Written): void {
  const page = Buffer.alloc(pageSize);
  withFile(from, 'r', (source) =>
    withFile(to, 'r+', (copy) => {
      for (const number of pages) {
        const at = (number - 1) * pageSize;
        writeSync(copy, page, 0, readSync(source, page, 0, pageSize, at), at);
      }
      ftruncateSync(copy, fstatSync(source).size);
    }),
  );
}

/** Changes when another file takes the place of this one. A new file often gets the inode of the one just removed. */
async function fileIdentity(file: string): Promise<string> {
  const { ino, birthtimeNs } = await stat(file, { bigint: true });
  return `${ino}.${birthtimeNs}`;
}

/** SQLite keeps the log beside the file that a link leads to. */
async function databaseFile(path: string): Promise<string> {
  const file = await realpath(path).catch(unlessMissing);
  if (file === undefined) throw new Failure("There is no such file. A relative path starts at the catalog's folder.");
  if (!(await stat(file)).isFile()) throw new Failure("This is not a file. Name the database's own file.");
  const header = await headerOf(file, HEADER_BYTES.database);
  if (header !== '' && !header.startsWith(MAGIC)) {
    throw new Failure('This is not a SQLite database, or it is encrypted. Check the path.');
  }
  if (header.charCodeAt(ENCODING_AT) > UTF_8) {
    throw new Failure(
      'Its text is UTF-16, and Tidemark reads UTF-8 databases. Make one with "sqlite3 OLD .dump | sqlite3 NEW".',
    );
  }
  return file;
}

/** Stays the same for as long as a copy is sound. A log may grow and be checkpointed, but not start anew. */
async function fingerprint(file: string): Promise<string> {
  const log = await headerOf(`${file}-wal`, HEADER_BYTES.log);
  const { ino, size, mtimeNs } = await stat(file, { bigint: true });
  if (log !== '') return [ino, log].join();
  const journal = await headerOf(`${file}-journal`, HEADER_BYTES.journal);
  return [ino, size, mtimeNs, journal, await headerOf(file, HEADER_BYTES.database)].join();
}

async function headerOf(file: string, length: number): Promise<string> {
  const handle = await open(file, 'r').catch(unlessMissing);
  if (!handle) return '';
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, 0);
    return buffer.toString('latin1', 0, bytesRead);
  } finally {
    await handle.close();
  }
}

async function copyIfThere(from: string, to: string): Promise<void> {
  await rm(to, { force: true });
  // Recovery writes to the copy, also of a file that is read-only.
  await copyShared(from, to)
    .then(() => chmod(to, 0o600))
    .catch(unlessMissing);
}

/** Windows's own copy may keep other programs from opening the file for writing meanwhile. */
async function copyShared(from: string, to: string): Promise<void> {
  if (!IS_WINDOWS) return copyFile(from, to, constants.COPYFILE_FICLONE);
  // Opened first, so that a file that is not there leaves no empty copy.
  const source = await open(from, 'r');
  await pipeline(source.createReadStream({ highWaterMark: CHUNK_BYTES }), createWriteStream(to));
}

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return undefined;
  throw error;
}
