import { writeFileSync } from 'node:fs';
import Mocha from 'mocha';

/** Mocha's usual report, with the counts also written where `npm test` asks for them. */
export = class CountingReporter extends Mocha.reporters.Spec {
  constructor(runner: Mocha.Runner, options: Mocha.MochaOptions) {
    super(runner, options);
    runner.once('end', () => {
      const file = process.env.TIDEMARK_TEST_COUNTS;
      if (file) writeFileSync(file, JSON.stringify({ passed: this.stats.passes, failed: this.stats.failures }));
    });
  }
};
