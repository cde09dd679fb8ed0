import assert from 'node:assert/strict';
import fc from 'fast-check';
import { CopyBuffer } from '../../../server/src/db/common/copy-buffer';
import { copyValue } from '../../../server/src/db/common/copy-text';
import { scalarOf } from '../../../server/src/db/files/formats/parquet/scalars';
import { spanOf } from '../../../server/src/db/files/formats/parquet/spans';

const int32 = fc.integer();
const int64 = fc
  .tuple(
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    fc.bigInt(0n, 62n),
    fc.constantFrom(1n, 1000n, 86_400_000_000n),
    fc.bigInt(-1n, 1n),
  )
  .map(([value, shift, unit, step]) => BigInt.asIntN(64, ((value >> shift) / unit) * unit + step));
const bytes = fc.uint8Array({ maxLength: 9 }).map(spanOf);
const strings = fc.string({ unit: fc.constantFrom(...'aé😀\\\t\n\r\0') }).map((text) => spanOf(Buffer.from(text)));

const COLUMNS = [
  ['BYTE_ARRAY', { type: 'STRING' }, fc.oneof(strings, bytes)],
  ...[true, false].flatMap((isSigned) => [
    ['INT32', { type: 'INTEGER', bitWidth: 32, isSigned }, int32],
    ['INT64', { type: 'INTEGER', bitWidth: 64, isSigned }, int64],
  ]),
  ...[0, 2, 12].flatMap((scale) => [
    ['INT64', { type: 'DECIMAL', precision: 12, scale }, int64],
    ['BYTE_ARRAY', { type: 'DECIMAL', precision: 38, scale }, bytes],
  ]),
  ...['MILLIS', 'MICROS', 'NANOS'].map((unit) => [
    'INT64',
    { type: 'TIMESTAMP', unit, isAdjustedToUTC: unit !== 'MILLIS' },
    int64,
  ]),
];

describe("Parquet's values", () => {
  it('are written to bytes just as they are spelt, or not at all', () => {
    for (const [type, logical_type, values] of COLUMNS) {
      const { write, text } = scalarOf({ name: 'a', type, logical_type }, false);
      let written = 0;
      for (const raw of fc.sample(values, { seed: 3, numRuns: 3000 })) {
        const out = new CopyBuffer(4);
        const isWritten = write(raw, out);
        assert.equal(out.since(0).toString(), isWritten ? copyValue(text(raw)) : '');
        written += Number(isWritten);
      }
      assert.ok(written > 300, `${written} values of ${JSON.stringify(logical_type)} were written`);
    }
  });
});
