import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { copyLine, readCopyText } from '../../../server/src/db/common/copy-text';
import { changeValues } from '../../../server/src/engine/masks/change-values';

const value = fc.option(fc.string({ unit: fc.constantFrom(...'aNé😀\\\t\n\r') }));
const change = fc.constantFrom(
  undefined,
  () => null,
  (real: string) => `${real}\t`.repeat(30),
  (real: string) => `<${real}>`,
);

describe('masking rows', () => {
  it('changes the chosen fields alone, wherever the chunks end', async () => {
    const tables = fc
      .array(change, { minLength: 1, maxLength: 4 })
      .chain((changes) => fc.tuple(fc.constant(changes), fc.array(fc.tuple(...changes.map(() => value)))));
    const property = fc.asyncProperty(tables, fc.integer({ min: 1, max: 60 }), async ([changes, rows], size) => {
      const bytes = Buffer.from(rows.map(copyLine).join(''));
      const chunks = Array.from({ length: bytes.length / size + 1 }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      const expected = rows.map((row) =>
        row.map((real, at) => (real !== null && changes[at] ? changes[at](real) : real)),
      );
      assert.deepEqual(await readCopyText(changeValues(Readable.from(chunks), changes)), expected);
    });
    await fc.assert(property, { seed: 2, numRuns: 300 });
  });
});
