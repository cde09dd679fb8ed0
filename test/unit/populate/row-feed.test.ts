import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { RowBatch, RowFeed } from '../../../server/src/engine/jobs/workspace/row-feed';

const LINES = Array.from({ length: 23 }, (_, index) => `${'é'.repeat(index % 5)}\n`);

function chunksOf(size: number) {
  const bytes = Buffer.from(LINES.join(''));
  const count = Math.ceil(bytes.length / size);
  return Readable.from(Array.from({ length: count }, (_, index) => bytes.subarray(index * size, (index + 1) * size)));
}

describe('the batches of a population', () => {
  it('hold every row once and whole, wherever the chunks are cut and the stream is left', async () => {
    const expected = [0, 7, 14, 21].map((start) => LINES.slice(start, start + 7).join(''));
    for (let size = 1; size <= 40; size++) {
      for (const fetchSize of [1, 3, 100]) {
        const feed = new RowFeed(chunksOf(size), { fetchSize, batchCommitSize: 7 });
        const batches = [];
        while (await feed.hasMore()) {
          const batch = new RowBatch(feed);
          void batch.stream().next();
          batches.push((await batch.whole()).toString());
        }
        assert.deepEqual(batches, expected);
      }
    }
  });

  it('are read no more than fetchSize rows ahead', async () => {
    let read = 0;
    async function* rows() {
      for (const line of LINES) yield await Promise.resolve(Buffer.from(line)).finally(() => read++);
    }
    await new RowFeed(rows(), { fetchSize: 3, batchCommitSize: 100 }).take();
    await new Promise(setImmediate);
    assert.equal(read, 6);
  });
});
