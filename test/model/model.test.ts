import assert from 'node:assert/strict';
import { SOURCE_KINDS } from './history';
import { newTally, search } from './search';
import { Stage } from './stage';

const SEED = 1;
const HISTORIES = 15;
const LOGGED_KINDS = ['postgres'] as const;
const LOGGED_HISTORIES = 8;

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

  for (const kind of LOGGED_KINDS) {
    it(`in ${LOGGED_HISTORIES} histories of ${kind}, by the log`, async () => {
      const tally = newTally();
      const finding = await search(
        stage,
        { sources: [kind], seed: SEED, histories: LOGGED_HISTORIES, log: true },
        tally,
      );
      if (finding) assert.fail(finding.text);
      assert.ok(tally.logged > 0, 'Every load read everything, so the log was not checked.');
    });
  }
});
