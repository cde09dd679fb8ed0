import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CLI, secondsOf } from '../processes';
import type { Measurement, Scenario } from '../scenario';

const SAMPLE = join(__dirname, '..', '..', 'samples', 'shop');

/** The environment is bare, since variables such as NODE_EXTRA_CA_CERTS slow Node's own start and so flatter the ratio. */
async function runNode(args: string[], temporary: string, expected: string): Promise<Measurement> {
  const seconds = await secondsOf(async () => {
    const { stdout } = await promisify(execFile)(process.execPath, args, { env: { TMPDIR: temporary } });
    assert.equal(stdout, expected);
  });
  return { seconds };
}

function besideBareNode(name: string, first: boolean, goals: Scenario['goals']): Scenario {
  return {
    name,
    description: `check on the sample ${first ? 'for the first time' : 'once more'}, and Node with nothing to do`,
    goals,

    async prepare({ folder }) {
      const run = (): Promise<Measurement> =>
        runNode(
          [CLI, '-C', SAMPLE, 'check'],
          first ? mkdtempSync(join(folder, 'tmp-')) : folder,
          'No problems found.\n',
        );
      await run();
      return {
        peer: { name: 'node -e 0', run: () => runNode(['-e', '0'], folder, '') },
        tidemark: { name: 'tidemark', run },
      };
    },
  };
}

export const check = besideBareNode('check', false, { ratio: 5 });
export const firstCheck = besideBareNode('first-check', true, {});
