import { setTimeout } from 'node:timers/promises';

/** Polls until `probe` gives something truthy. The limit only keeps a broken test from hanging. */
export async function until<T>(what: string, probe: () => Promise<T> | T): Promise<NonNullable<T>> {
  const limit = Date.now() + 60_000;
  while (Date.now() < limit) {
    const found = await probe();
    if (found) return found;
    await setTimeout(20);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
