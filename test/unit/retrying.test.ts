import assert from 'node:assert/strict';
import { DatabaseFailure, isTransient } from '../../server/src/db/common/database-failure';
import { retrying, type Retry } from '../../server/src/engine/runtime/retry';

const refused = () => new DatabaseFailure('refused', 'ECONNREFUSED', { breakdown: 'unreached' });
const deadlock = () => new DatabaseFailure('deadlock', '40P01');

function retry(): Retry {
  return { context: { signal: new AbortController().signal, emit: () => undefined }, name: 't', pausesMs: [0, 0] };
}

/** How often work that always fails is tried. */
async function attempts(error: () => Error, run: (work: () => Promise<void>) => Promise<void>): Promise<number> {
  let count = 0;
  const work = () => {
    count++;
    return Promise.reject(error());
  };
  await assert.rejects(run(work), { message: error().message });
  return count;
}

describe('retrying', () => {
  it('gives up after its pauses, also inside another retry', async () => {
    assert.equal(await attempts(deadlock, (work) => retrying(retry(), () => retrying(retry(), work))), 3);
  });

  it('does not wait for a server that was never reached', async () => {
    assert.equal(await attempts(refused, (work) => retrying({ ...retry(), firstContact: true }, work)), 1);
  });

  it('waits for a server that has gone once, and not for each object', async () => {
    const job = retry();
    const next = () => attempts(refused, (work) => retrying(job, work));
    assert.deepEqual([await next(), await next()], [3, 1]);
    await retrying(job, () => Promise.resolve());
    assert.equal(await next(), 3);
  });

  it("goes by MySQL's numbers, whose SQLSTATEs say too little", () => {
    const mysql = (errno: number) => new DatabaseFailure('', '40001', { cause: Object.assign(new Error(), { errno }) });
    assert.deepEqual(
      [1213, 1040, 1205, 1045].map((errno) => isTransient(mysql(errno))),
      [true, true, false, false],
    );
  });
});
