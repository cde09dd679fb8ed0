import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CLI, secondsOf } from '../processes';
import type { Measurement, Scenario } from '../scenario';

const SAMPLE = join(__dirname, '..', '..', 'samples', 'shop');

/** The environment is bare, since variables such as NODE_EXTRA_CA_CERTS slow Node's own start and so flatter the ratio. */
async function runNode(args: string[], expected: string): Promise<Measurement> {
  const seconds = await secondsOf(async () => {
    const { stdout } = await promisify(execFile)(process.execPath, args, { env: {} });
    assert.equal(stdout, expected);
  });
  return { seconds };
}

export const check: Scenario = {
  name: 'check',
  description: 'check on the sample, and Node with nothing to do',
  goals: {},

  async prepare() {
    const run = (): Promise<Measurement> => runNode([CLI, '-C', SAMPLE, 'check'], 'No problems found.\n');
    await run();
    return {
      peer: { name: 'node -e 0', run: () => runNode(['-e', '0'], '') },
      tidemark: { name: 'tidemark', run },
    };
  },
};
