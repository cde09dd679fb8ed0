import assert from 'node:assert/strict';
import { SOURCE_KINDS } from './history';
import { newTally, search } from './search';
import { Stage } from './stage';

const SEED = 1;
const HISTORIES = 15;

describe('whatever happens to a source, a load that succeeds leaves what the docs promise', () => {
  let stage: Stage;
  before(async () => (stage = await Stage.start()));
  after(() => stage.remove());

  for (const [index, kind] of SOURCE_KINDS.entries()) {
    it(`in ${HISTORIES} histories of ${kind}`, async () => {
      const tally = newTally();
      const finding = await search(stage, { sources: [kind], seed: SEED + index, histories: HISTORIES }, tally);
      if (finding) assert.fail(finding.text);
      assert.ok(tally.succeeded > tally.refused, 'Most of the loads were refused, so few rows were checked.');
    });
  }
});
