import assert from 'node:assert/strict';
import fc from 'fast-check';
import { removeSharedPostgres } from '../support/postgres';
import { mirrorHistories, playMirror } from './mirror';

const HISTORIES = Number(process.env.TIDEMARK_MIRROR_HISTORIES ?? 12);
const SEED = Number(process.env.TIDEMARK_MIRROR_SEED ?? 1);

describe('a load by transaction ids', () => {
  after(removeSharedPostgres);

  it(`leaves what "load --full" does, in ${HISTORIES} histories`, async function () {
    this.timeout(HISTORIES * 60_000);
    let followed = 0;
    const property = fc.asyncProperty(mirrorHistories, async (history) => void (followed += await playMirror(history)));
    await fc.assert(property, { seed: SEED, numRuns: HISTORIES, unbiased: true, endOnFailure: true });
    assert.ok(followed > HISTORIES, `Only ${followed} loads went by transaction ids.`);
  });
});
