import assert from 'node:assert/strict';
import { describeFault, drawFault, ROUND } from './fault';
import { Harness, type Trial } from './harness';
import { tally } from './tally';

const SEED = 1;

describe('under a fault, the target is as before or as after, and the next run is right', () => {
  let harness: Harness;
  const trials: Trial[] = [];

  before(async () => {
    harness = await Harness.start(SEED);
  });

  after(async () => {
    console.log(`\n${tally(trials)}`);
    await harness.remove();
  });

  for (let number = 1; number <= ROUND; number++) {
    it(describeFault(drawFault(SEED, number)), async () => {
      const trial = await harness.try(number);
      trials.push(trial);
      assert.ifError(trial.finding);
    });
  }
});
