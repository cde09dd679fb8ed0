import assert from 'node:assert/strict';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { Scanner } from '../../../server/src/db/files/formats/csv/scanner';

function scan(text: string, size: number) {
  const scanner = new Scanner('t.csv', { delimiter: ',' });
  const records = [];
  for (let at = 0; at < text.length + size; at += size) {
    scanner.push(text.slice(at, at + size), at >= text.length);
    for (let record; (record = scanner.next());) records.push(record);
  }
  return records;
}

const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), size: 'medium' });

describe('the CSV scanner', () => {
  it('splits well-formed text as csv-parse does, wherever the pieces end', () => {
    const quoted = textOf('a', '""', ',', '\n', '\r', ' ').map((text) => `"${text}"`);
    const fields = fc.array(fc.oneof(textOf('a', 'é', ' ', '\\'), fc.constant(''), quoted), { minLength: 2 });
    const line = fc.tuple(fields, fc.constantFrom('\n', '\r\n', '\r')).map(([values, end]) => values.join() + end);
    const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 40 }), (lines, size) => {
      const expected = parse(lines.join(''), {
        record_delimiter: ['\r\n', '\n', '\r'],
        relax_column_count: true,
        cast: (value, { quoting }) => (value === '' && !quoting ? null : value),
      });
      assert.deepEqual(
        scan(lines.join(''), size).map(({ values }) => values),
        expected,
      );
    });
    fc.assert(property, { seed: 4, numRuns: 200 });
  });

  it('finds the same records and lines in broken text, wherever the pieces end', () => {
    const property = fc.property(textOf('a', '"', ',', '\n', '\r', ' '), fc.integer({ min: 1, max: 5 }), (text, size) =>
      assert.deepEqual(scan(text, size), scan(text, 1000)),
    );
    fc.assert(property, { seed: 4, numRuns: 1000 });
  });
});
