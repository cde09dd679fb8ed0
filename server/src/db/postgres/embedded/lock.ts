/**
 * Keeps a second process out of an embedded database, which PGlite does not do. Each contender writes a claim of its
 * own and then looks for others, so clearing a dead process's claim can never remove a live one.
 */
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { claimName, liveClaims, ownClaim, type Claim } from '../../common/claims';
import { DatabaseFailure } from '../../common/database-failure';
import type { EmbeddedEndpoint } from './endpoint';
import { pulseHasStopped, removePulses, startPulse } from './pulse';

const TIMEOUT_MS = 30_000;

/** Answers with the function that releases the lock. */
export async function lock(
  { name, directory }: EmbeddedEndpoint,
  signal?: AbortSignal,
  timeoutMs = TIMEOUT_MS,
): Promise<() => void> {
  const own = join(directory, ownClaim('lock'));
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    // One who only waits writes no claim, and so is not named as the holder, nor leaves one behind.
    const holder = (await findHolder(directory, own)) ?? claim(directory, own);
    if (!holder) return hold(directory, own);
    if (performance.now() >= deadline) throw heldBy(name, holder);
    await sleep(50 + Math.random() * 100, undefined, { signal });
  }
}

function othersClaims(directory: string, own: string): Claim[] {
  return liveClaims(directory, /^lock/).filter(({ file }) => file !== own);
}

async function findHolder(directory: string, own: string): Promise<Claim | undefined> {
  for (const other of othersClaims(directory, own)) {
    if (!(await pulseHasStopped(directory, other))) return other;
    removeClaimsOf(other, directory);
  }
  return undefined;
}

/** Its runs go too, or they would be shown as running for ever. */
function removeClaimsOf(dead: Claim, directory: string): void {
  for (const folder of [join(directory, 'runs'), directory].filter((it) => existsSync(it))) {
    const names = readdirSync(folder).filter((name) => name.endsWith(claimName('', dead)));
    for (const name of names) rmSync(join(folder, name), { force: true });
  }
}

/** Answers with a rival, if there is one, and then takes the claim back. */
function claim(directory: string, own: string): Claim | undefined {
  writeFileSync(own, '');
  const [rival] = othersClaims(directory, own);
  if (rival) rmSync(own, { force: true });
  return rival;
}

async function hold(directory: string, own: string): Promise<() => void> {
  let stopPulse: (() => void) | undefined;
  const release = (): void => {
    process.off('exit', release);
    stopPulse?.();
    stopPulse = undefined;
    rmSync(own, { force: true });
  };
  process.on('exit', release);
  try {
    removePulses(directory);
    stopPulse = await startPulse(directory);
    return release;
  } catch (error) {
    release();
    throw error;
  }
}

function heldBy(name: string, { file, pid, host }: Claim): DatabaseFailure {
  return new DatabaseFailure(
    `Connection "${name}": the embedded database is in use by process ${pid} on ${host}. It serves one process ` +
      `at a time: wait for that one, or stop it. If it is no longer running, delete ${file}.`,
    '55006',
  );
}
