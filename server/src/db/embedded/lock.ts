/**
 * Keeps a second process out of an embedded database, which PGlite does not do. Each contender writes a claim of its
 * own and then looks for others, so clearing a dead process's claim can never remove a live one.
 */
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseFailure } from '../database-failure';
import type { EmbeddedEndpoint } from '../endpoint';

const PATIENCE_MS = 30_000;
const CLAIM = /^lock\.(\d+)\.(\d*)\.(.*)$/;

interface Claim {
  file: string;
  pid: number;
  started: string;
  host: string;
}

/** Answers with the function that releases the lock. */
export async function lock(
  { name, directory }: EmbeddedEndpoint,
  signal?: AbortSignal,
  patience = PATIENCE_MS,
): Promise<() => void> {
  const own = join(directory, `lock.${process.pid}.${startOf(process.pid) ?? ''}.${thisHost()}`);
  const release = (): void => {
    process.off('exit', release);
    rmSync(own, { force: true });
  };
  const deadline = Date.now() + patience;
  for (;;) {
    writeFileSync(own, '');
    const holder = liveClaims(directory).find((claim) => claim.file !== own);
    if (!holder) break;
    release();
    if (Date.now() >= deadline) throw heldBy(name, holder);
    await sleep(50 + Math.random() * 100, undefined, { signal });
  }
  process.on('exit', release);
  return release;
}

function heldBy(name: string, { file, pid, host }: Claim): DatabaseFailure {
  return new DatabaseFailure(
    `Connection "${name}": the embedded database is in use by process ${pid} on ${host}. It serves one process ` +
      `at a time: wait for that one, or stop it. If it is no longer running, delete ${file}.`,
    '55006',
  );
}

function liveClaims(directory: string): Claim[] {
  return readdirSync(directory).flatMap((entry) => {
    const [, pid, started = '', host = ''] = CLAIM.exec(entry) ?? [];
    if (pid === undefined) return [];
    const claim = { file: join(directory, entry), pid: Number(pid), started, host };
    if (!isDead(claim)) return [claim];
    rmSync(claim.file, { force: true });
    return [];
  });
}

function isDead({ pid, started, host }: Claim): boolean {
  if (host !== thisHost()) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return true;
  }
  const current = startOf(pid);
  return current !== undefined && current !== started;
}

/** When a process started, where the system tells: another process may have been given a dead one's id. */
function startOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? 'ended' : fields[19];
  } catch {
    return undefined;
  }
}

function thisHost(): string {
  return encodeURIComponent(hostname());
}
