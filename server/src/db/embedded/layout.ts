/** The files of an embedded database. */
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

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
  rmSync(dataFolder(directory), { recursive: true, force: true });
  writeFileSync(identityFile(directory), randomUUID());
}

export function finishCreation(directory: string): void {
  rmSync(unfinishedMark(directory));
}

/** All embedded databases start as copies of one cluster, so PostgreSQL's own identifier cannot tell them apart. */
export function readIdentity(directory: string): string {
  return readFileSync(identityFile(directory), 'utf8');
}
