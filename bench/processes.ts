import { type ChildProcess, spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../test/support/postgres';
import type { Bench, Measurement } from './scenario';

export const CLI = join(__dirname, '..', 'dist', 'cli.js');
const MEMORY_PROBE = join(__dirname, 'memory-probe.cjs');

export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export async function succeeded(child: ChildProcess): Promise<void> {
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk: Buffer) => (output += String(chunk)));
  await once(child, 'close');
  if (child.exitCode !== 0) throw new Error(`${child.spawnargs.join(' ')} failed:\n${output}`);
}

/** Runs the built command line in the scenario's folder, from the start of its process to the end. `output` is a file for what it prints. */
export async function runTidemark(
  { folder }: Bench,
  args: string[],
  env: NodeJS.ProcessEnv,
  output?: string,
): Promise<Measurement> {
  const report = join(folder, 'peak-memory');
  const stdout = output === undefined ? 'pipe' : openSync(output, 'w');
  const stdio: StdioOptions = ['pipe', stdout, 'pipe'];
  const options = { cwd: folder, stdio, env: { ...env, HOME: folder, PEAK_MEMORY_FILE: report } };
  const seconds = await secondsOf(() =>
    succeeded(spawn(process.execPath, ['--require', MEMORY_PROBE, CLI, ...args], options)),
  );
  if (stdout !== 'pipe') closeSync(stdout);
  return { seconds, megabytes: (Number(readFileSync(report, 'utf8')) * 1024) / 1e6 };
}

/** Starts `psql` on statements that it runs one after the other. */
export function startPsql({ server }: Bench, database: Database, sql: string[], stdio: StdioOptions): ChildProcess {
  const { port, name, login } = database;
  const connection = ['-h', '127.0.0.1', '-p', String(port), '-U', login.user, '-d', name];
  const args = ['-X', '-q', '-v', 'ON_ERROR_STOP=1', ...connection, ...sql.flatMap((statement) => ['-c', statement])];
  return spawn(join(server.bin, 'psql'), args, { stdio, env: { PGPASSWORD: login.password } });
}
