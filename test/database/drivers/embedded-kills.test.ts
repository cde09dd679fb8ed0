import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { runQuery } from '../../../server/src/db/connect';
import type { EmbeddedEndpoint } from '../../../server/src/db/postgres/embedded/endpoint';
import { dataFolder } from '../../../server/src/db/postgres/embedded/layout';
import { until } from '../../support/until';
import { scope, valueOf } from './databases';

/** A longer run: TIDEMARK_KILL_ROUNDS=20 TIDEMARK_KILL_SEED=7. */
const ROUNDS = Number(process.env.TIDEMARK_KILL_ROUNDS ?? 1);
const SEED = Number(process.env.TIDEMARK_KILL_SEED ?? 1);

/** The steps in which the writer is killed, and about how many milliseconds each lasts. It recovers as it opens. */
const STEPS = { creating: 500, loading: 80, opening: 900, committing: 3, closing: 15 };
type Step = keyof typeof STEPS;

/** Gives the lines that the writer printed. */
async function runWriter(endpoint: EmbeddedEndpoint, kill?: { step: Step; after: number }): Promise<string[]> {
  const args = ['--import', 'tsx', require.resolve('./embedded-writer'), JSON.stringify(endpoint)];
  const writer = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(writer, 'close');
  const lines: string[] = [];
  const reached = new Promise<void>((resolve) => {
    createInterface(writer.stdout).on('line', (line) => {
      lines.push(line);
      if (line === kill?.step) resolve();
    });
  });
  if (kill) {
    const begun = () => until('its first files', () => existsSync(dataFolder(endpoint.directory)));
    await Promise.race([closed, kill.step === 'creating' ? begun() : reached]);
    if (kill.after >= 1) await sleep(kill.after);
    writer.kill('SIGKILL');
  }
  const [code] = await closed;
  assert.ok(!code, `The writer failed after: ${lines.join(', ')}`);
  return lines;
}

describe('an embedded database that was killed', () => {
  const open = scope();

  it('reopens with all that was committed and nothing else, wherever the kill fell', async function () {
    this.timeout(ROUNDS * 300_000);
    const endpoint = open.embedded() as EmbeddedEndpoint;
    const steps = Object.entries(STEPS) as [Step, number][];
    const delays = fc.tuple(...steps.map(([, span]) => fc.noBias(fc.integer({ min: 0, max: span }))));
    for (const round of fc.sample(delays, { seed: SEED, numRuns: ROUNDS })) {
      rmSync(endpoint.directory, { recursive: true, force: true });
      // A commit that was under way may have gone either way.
      let possible = [0];
      for (const kill of [...steps.map(([step], index) => ({ step, after: round[index] ?? 0 })), undefined]) {
        const lines = await runWriter(endpoint, kill);
        if (process.env.TIDEMARK_KILL_ROUNDS) console.log(`      ${kill?.step ?? 'no kill'}: ended at ${lines.at(-1)}`);
        for (const [word, number, ...checks] of lines.map((line) => line.split(' '))) {
          if (word === 'found') {
            assert.ok(possible.includes(Number(number)), `Found round ${number}, not ${possible.join(' or ')}.`);
            assert.deepEqual(checks, ['t', 't', 't', 't']);
          }
          if (word === 'found' || word === 'committed') possible = [Number(number)];
          if (word === 'committing') possible.push(Math.max(...possible) + 1);
        }
      }
      assert.deepEqual(readdirSync(endpoint.directory).sort(), ['data', 'identity']);
    }
  });

  it('gives back the room of unfinished work, and keeps every file that is in use', async () => {
    const endpoint = open.embedded() as EmbeddedEndpoint;
    await runQuery(
      endpoint,
      `create table kept as select g as id, repeat(md5(g::text), 500) as note from generate_series(1, 100) g;
       create index on kept (id); create sequence numbers; create unlogged table unlogged (id int primary key)`,
    );
    // This moves a catalog whose file number pg_class does not hold.
    await runQuery(endpoint, 'vacuum full pg_class');
    const base = join(dataFolder(endpoint.directory), 'base');
    const files = () => readdirSync(base, { recursive: true, encoding: 'utf8' }).filter((it) => /\d$/.test(it));
    const before = files();

    const stopper = new AbortController();
    const session = await open.session(endpoint, { signal: stopper.signal });
    await session.query('begin');
    await session.query('create temp table stage as select generate_series(1, 1000) as id');
    await session.query('create table public.unfinished as select * from stage');
    await session.query("set work_mem = '64kB'");
    await session.query('declare spilt cursor for select * from generate_series(1, 50000)');
    await session.query('fetch 1 from spilt');
    stopper.abort();
    await session.close();
    assert.equal(files().length, before.length + 3);

    const reopened = await open.session(endpoint);
    assert.deepEqual(files(), before);
    assert.equal(await valueOf(reopened, 'select sum(length(note)) from public.kept'), '1600000');
  });
});
