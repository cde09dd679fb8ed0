import assert from 'node:assert/strict';
import { rowCounter } from '../../../server/src/db/postgres/common/row-counter';
import { endpointOf, requestFor, scope } from './databases';

describe('counting the rows of a read', () => {
  const open = scope();

  for (const format of ['binary', 'text']) {
    it(`does not depend on where ${format} chunks are cut`, async () => {
      const database = await open.database();
      await database.query(`create table t as values (10, e'a\\nb'), (-1, null), (null, '')`);
      const source = await open.source(endpointOf(database));
      const chunks = [];
      await source.read(await requestFor(source, 't', { format }), async ({ data }) => {
        for await (const chunk of data) chunks.push(chunk);
      });
      const bytes = Buffer.concat(chunks);
      for (let size = 1; size <= bytes.length; size++) {
        const counter = rowCounter(format);
        for (let at = 0; at < bytes.length; at += size) counter.add(bytes.subarray(at, at + size));
        assert.equal(counter.rows, 3);
      }
    });
  }
});
