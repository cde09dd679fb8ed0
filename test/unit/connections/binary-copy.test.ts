import assert from 'node:assert/strict';
import fc from 'fast-check';
import { BINARY_HEADER, RowCursor } from '../../../server/src/db/postgres/common/binary-rows';
import { Greatest, orderedType } from '../../../server/src/db/postgres/common/binary-values';
import { rowCounter } from '../../../server/src/db/postgres/common/row-counter';
import { CopyFrames } from '../../../server/src/db/postgres/server/copy-frames';
import { RowMatcher } from '../../../server/src/engine/read/changes/row-matcher';

const SEEDED = { seed: 1, numRuns: 300 };
const BIGINT = orderedType('bigint') ?? assert.fail();
const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });

function integer(bytes: number, value: number | bigint): Buffer {
  const all = Buffer.alloc(8);
  all.writeBigInt64BE(BigInt(value));
  return all.subarray(8 - bytes);
}

function row(...values: (string | bigint | null)[]): Buffer {
  const fields = values.flatMap((value) => {
    if (value === null) return integer(4, -1);
    const bytes = typeof value === 'string' ? Buffer.from(value) : integer(8, value);
    return [integer(4, bytes.length), bytes];
  });
  return Buffer.concat([integer(2, values.length), ...fields]);
}

function copyOf(rows: Buffer[]): Buffer {
  return Buffer.concat([BINARY_HEADER, ...rows, integer(2, -1)]);
}

function cut(bytes: Buffer, lengths: number[]): Buffer[] {
  const chunks: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1)?.length ?? 0) {
    chunks.push(Buffer.from(bytes.subarray(at, at + (lengths[chunks.length % lengths.length] ?? 1))));
  }
  return chunks;
}

describe('COPY output, wherever its chunks are cut', () => {
  it('is taken out of its messages, past notices and up to its end or an error', () => {
    const message = (type: string, body: string): Buffer =>
      Buffer.concat([Buffer.from(type), integer(4, Buffer.byteLength(body) + 4), Buffer.from(body)]);
    const messages = fc.array(fc.tuple(fc.constantFrom('d', 'd', 'N', 'S', 'A'), fc.string()));
    const property = fc.property(messages, fc.constantFrom('c', 'E'), sizes, (sent, last, lengths) => {
      const ending = Buffer.concat([message(last, ''), message('Z', 'T')]);
      const wire = Buffer.concat([message('H', '1'), ...sent.map(([type, body]) => message(type, body)), ending]);
      const frames = new CopyFrames();
      const [rows, after]: [Buffer[], Buffer[]] = [[], []];
      for (const chunk of cut(wire, lengths)) {
        const { data, rest } = after.length > 0 ? { data: Buffer.alloc(0), rest: chunk } : frames.unwrap(chunk);
        rows.push(data);
        if (rest) after.push(rest);
      }
      assert.equal(String(Buffer.concat(rows)), sent.map(([type, body]) => (type === 'd' ? body : '')).join(''));
      assert.deepEqual(Buffer.concat(after), ending);
    });
    fc.assert(property, SEEDED);
  });

  it('shows the greatest value of a field', () => {
    const values = fc.array(fc.option(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })));
    const property = fc.property(values, sizes, (marks, lengths) => {
      const greatest = new Greatest(1, 'bigint', BIGINT);
      const counter = rowCounter('binary', greatest);
      for (const chunk of cut(copyOf(marks.map((mark) => row('text', mark, null))), lengths)) counter.add(chunk);
      const [expected] = marks.filter((mark) => mark !== null).sort((a, b) => (a < b ? 1 : -1));
      assert.equal(greatest.constant(), expected === undefined ? 'null::bigint' : `'${expected}'::bigint`);
      assert.equal(counter.rows, marks.length);
    });
    fc.assert(property, SEEDED);
  });

  it("is matched with the target's, leaving exactly the differing rows and the absent keys", async () => {
    const table = fc
      .uniqueArray(
        fc.tuple(fc.bigInt({ min: -12n, max: 12n }), fc.constantFrom(null, '', 'a', 'b', 'long'.repeat(30))),
        {
          selector: ([key]) => key,
          size: 'medium',
          maxLength: 20,
        },
      )
      .map((rows) => rows.sort(([a], [b]) => Number(a - b)));
    const encoded = (rows: [bigint, string | null][]): Buffer => copyOf(rows.map(([key, value]) => row(value, key)));
    const room = fc.integer({ min: 1, max: 400 });
    const property = fc.asyncProperty(table, table, sizes, room, async (source, target, lengths, heldBytes) => {
      const chunks = cut(encoded(source), lengths).values();
      const matcher = new RowMatcher(
        { next: () => Promise.resolve(chunks.next()) },
        [{ field: 1, order: BIGINT }],
        heldBytes,
      );
      const [differing, absent]: [Buffer[], Buffer[]] = [[], []];
      const rowsOf = (copy: Buffer[]): Buffer => Buffer.concat(copy).subarray(BINARY_HEADER.length, -2);
      while (matcher.matched < target.length) {
        const stored = new RowCursor();
        for (const chunk of cut(encoded(target.slice(matcher.matched)), lengths)) {
          stored.add(chunk);
          await matcher.match(stored);
        }
        differing.push(rowsOf(matcher.differing.take()));
        absent.push(rowsOf(matcher.absent.take()));
        const last = target[matcher.matched - 1];
        assert.deepEqual(matcher.position(), last ? [`'${last[0]}'::bigint`] : []);
      }
      const remainder: Buffer[] = [];
      for await (const chunk of matcher.remainder()) remainder.push(chunk);

      const [read, kept] = [new Map(source), new Map(target)];
      const changed = source.filter(([key, value]) => kept.get(key) !== value);
      assert.deepEqual(copyOf([...differing, rowsOf(remainder)]), encoded(changed));
      assert.deepEqual(copyOf(absent), copyOf(target.flatMap(([key]) => (read.has(key) ? [] : row(key)))));
      assert.equal(matcher.unchanged, source.length - changed.length);
    });
    await fc.assert(property, SEEDED);
  });
});
