/** The files of an embedded database. */
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Failure } from '../../../protocol/failure';
import type { EmbeddedEndpoint } from './endpoint';
import { flushFolder } from './flush';

/** That of the pinned PGlite. PostgreSQL opens only the files of its own major version. */
export const POSTGRES_MAJOR = '19';

/** PostgreSQL's own files. */
export function dataFolder(directory: string): string {
  return join(directory, 'data');
}

/** Exists from before the first of the database's files is written until after the last. */
function unfinishedMark(directory: string): string {
  return join(directory, 'unfinished');
}

function identityFile(directory: string): string {
  return join(directory, 'identity');
}

export function isCreated(directory: string): boolean {
  return existsSync(dataFolder(directory)) && !existsSync(unfinishedMark(directory));
}

export function makeDirectory(directory: string): void {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const ignoreFile = join(dirname(directory), '.gitignore');
  if (basename(dirname(directory)) === '.tidemark' && !existsSync(ignoreFile)) writeFileSync(ignoreFile, '*\n');
}

/** Clears away what an interrupted creation left. Call it with the lock held. */
export function beginCreation(directory: string): void {
  writeFileSync(unfinishedMark(directory), '');
  flushFolder(directory);
  rmSync(dataFolder(directory), { recursive: true, force: true });
  writeFileSync(identityFile(directory), randomUUID(), { flush: true });
}

/** PostgreSQL has flushed its own files by now: a new database starts with a recovery, which does that. */
export function finishCreation(directory: string): void {
  flushFolder(directory);
  rmSync(unfinishedMark(directory));
  // Its own folder may be new, and so may `.tidemark`.
  for (const folder of [directory, dirname(directory), dirname(dirname(directory))]) flushFolder(folder);
}

export function refuseOtherMajor({ name, directory }: EmbeddedEndpoint): void {
  const major = readFileSync(join(dataFolder(directory), 'PG_VERSION'), 'utf8').trim();
  // Anything but a number is damage, which opening reports.
  if (major === POSTGRES_MAJOR || !/^\d+$/.test(major)) return;
  throw new Failure(
    `Connection "${name}": the embedded database in ${directory} was made by PostgreSQL ${major}, and this Tidemark has ` +
      `PostgreSQL ${POSTGRES_MAJOR}, which cannot open another major version's files. They were not changed. Use the ` +
      'release of Tidemark that made it, or move the folder away and load again.',
  );
}

/** All embedded databases start as copies of one cluster, so PostgreSQL's own identifier cannot tell them apart. */
export function readIdentity(directory: string): string {
  return readFileSync(identityFile(directory), 'utf8');
}
