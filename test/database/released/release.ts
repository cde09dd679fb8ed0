import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { JobKind, JobResults } from '../../../server/src/protocol/jobs';

export const RELEASED_COMMIT = '2fd04f7';
const ROOT = join(__dirname, '..', '..', '..');
export const CURRENT_CLI = join(ROOT, 'dist', 'cli.js');

/** Runs a command that must succeed, and answers with its JSON. */
export type Tidemark = <K extends JobKind>(command: K, ...args: string[]) => Promise<JobResults[K]>;

export function tidemarkIn(folder: string, cli: string, env: Record<string, string> = {}): Tidemark {
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder, ...env } };
  return async (command, ...args) => {
    const words = ['--liftoff-only', cli, command, ...args, '--json'];
    const { stdout } = await promisify(execFile)(process.execPath, words, options).catch(
      (error: Error & { stdout: string }) => assert.fail(`${error.message}\n${error.stdout}`),
    );
    return JSON.parse(stdout);
  };
}

/** A catalog's folder, one version of Tidemark, and a way to write to the catalog's databases. */
export interface Installation {
  folder: string;
  tidemark: Tidemark;
  write(connection: 'shop' | 'lake', sql: string): Promise<unknown>;
}

export function withEmbeddedDatabases(folder: string, tidemark: Tidemark): Installation {
  return { folder, tidemark, write: (connection, sql) => tidemark('query', '--connection', connection, sql) };
}

/** Builds the released commit with this checkout's packages, in a folder that lasts as long as the process. */
export function buildRelease(...entries: string[]): string {
  const folder = mkdtempSync(join(tmpdir(), 'tidemark-release-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  try {
    execFileSync('git', ['archive', '--output', join(folder, 'release.tar'), RELEASED_COMMIT], { cwd: ROOT });
  } catch (cause) {
    throw new Error(`This needs commit ${RELEASED_COMMIT}. In a shallow clone, run "git fetch --unshallow".`, {
      cause,
    });
  }
  execFileSync('tar', ['-xf', 'release.tar'], { cwd: folder });
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
  execFileSync(process.execPath, ['esbuild.mjs', ...entries], { cwd: folder });
  return join(folder, 'dist', 'cli.js');
}
