/**
 * Keeps a second process out of an embedded database, which PGlite does not do. Each contender writes a claim of its
 * own and then looks for others, so clearing a dead process's claim can never remove a live one.
 */
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { liveClaims, ownClaim, type Claim } from '../claims';
import { DatabaseFailure } from '../database-failure';
import type { EmbeddedEndpoint } from '../endpoint';

const PATIENCE_MS = 30_000;

/** Answers with the function that releases the lock. */
export async function lock(
  { name, directory }: EmbeddedEndpoint,
  signal?: AbortSignal,
  patience = PATIENCE_MS,
): Promise<() => void> {
  const own = join(directory, ownClaim('lock'));
  const release = (): void => {
    process.off('exit', release);
    rmSync(own, { force: true });
  };
  const deadline = Date.now() + patience;
  for (;;) {
    writeFileSync(own, '');
    const holder = liveClaims(directory, /^lock/).find((claim) => claim.file !== own);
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
