import { setTimeout } from 'node:timers/promises';

const PAUSE_MS = { shortest: 20, longest: 250 };

/** Polls until `probe` gives something truthy. The limit only keeps a broken test from hanging. */
export async function until<T>(what: string, probe: () => Promise<T> | T): Promise<NonNullable<T>> {
  const started = Date.now();
  while (Date.now() < started + 60_000) {
    const asked = Date.now();
    const found = await probe();
    if (found) return found;
    // A probe that opens a connection would keep a core busy, so a costly one is repeated less often as the wait grows.
    const pause = Math.min((Date.now() - asked) * 10, (Date.now() - started) / 5, PAUSE_MS.longest);
    await setTimeout(Math.max(pause, PAUSE_MS.shortest));
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
