import assert from 'node:assert/strict';
import { newTally, search } from '../../model/search';
import { Stage } from '../../model/stage';

const HISTORIES = 6;

describe('whatever happens to a source, a load by the binary log leaves what the docs promise', () => {
  let stage: Stage;
  before(async () => (stage = await Stage.start()));
  after(() => stage.remove());

  it(`in ${HISTORIES} histories`, async () => {
    const tally = newTally();
    const finding = await search(stage, { sources: ['mariadb'], seed: 1, histories: HISTORIES, log: true }, tally);
    if (finding) assert.fail(finding.text);
    assert.ok(tally.logged > 0, 'Every load read everything, so the log was not checked.');
  });
});
