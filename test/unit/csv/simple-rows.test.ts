import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { copyLine } from '../../../server/src/db/common/copy-text';
import { layoutOf } from '../../../server/src/db/files/formats/csv/layout';
import { csvOptions } from '../../../server/src/db/files/formats/csv/options';
import { csv } from '../../../server/src/db/files/formats/csv/format';
import { visitRows } from '../../../server/src/db/files/formats/csv/rows';
import { SimpleRows } from '../../../server/src/db/files/formats/csv/simple-rows';
import { skimmer } from '../../../server/src/db/files/formats/csv/skim';
import { surveyRows } from '../../../server/src/db/files/formats/csv/survey';
import { readFile } from './read-file';

const RUNS = { seed: 7, numRuns: 30 };
const USUAL = [
  ['1', '-20', '20240105'],
  ['1.5', '7', '0.25'],
  ['true', 'false'],
  ['2024-01-31', '2023-02-28'],
  ['2024-01-31 10:00:00', '2024-01-31T10:00:00.5'],
  ['2024-01-31 10:00:00+02', '2024-01-31T10:00:00Z'],
  ['Ann', 'é 😀', 'a "b"', ''],
  ['Bo', 'Cy'],
  ['3', ''],
];
const ODD = [
  ...['', ' ', '""', '" "', ' 1', '1 ', '"1 "', '\u00a01', '007', '1.234', '"1,5"', '-20', '"-20"', 'NULL', '"NULL"'],
  ...['x', 'N/A', 'TRUE', '2024-02-29', '2023-02-29', '13/01/2024', '2024-01-31 10:00:00', '9223372036854775808'],
  ...['Total', '"Subtotal"', '"a\nb"', '"a,;|\tb"', '"a""b"', "'a''b'", '"open', '"a"b', '"a" ', 'a"b'],
  ...['\\', '\\N', 'a\tb', '\0', '\x1a', '\ufeff', ',', '\r', '\n'],
];

/** Enough rows for the shortcuts to be taken, and among the last of them some odd ones. */
const files = fc
  .record({
    columns: fc.array(fc.tuple(fc.constantFrom(...USUAL), fc.boolean()), { minLength: 1, maxLength: 14, size: 'max' }),
    delimiter: fc.constantFrom(',', ';', '\t', '|'),
    end: fc.constantFrom('\n', '\r\n', '\r'),
    odd: fc.array(fc.tuple(fc.nat(), fc.nat(), fc.constantFrom(...ODD)), { maxLength: 12 }),
    inserted: fc.array(fc.tuple(fc.nat(), fc.constantFrom('header', 'blank', 'total')), { maxLength: 2 }),
    isClosed: fc.boolean(),
    options: fc.record(
      {
        nullValues: fc.subarray(['NULL', '', '-20', 'Bo', 'a"b']),
        quote: fc.constantFrom('"', 'none', "'"),
        decimal: fc.constantFrom('.', ','),
        dateFormat: fc.constantFrom('YYYYMMDD', 'DD/MM/YYYY'),
        totals: fc.constantFrom('skip', 'keep'),
      },
      { requiredKeys: [] },
    ),
  })
  .map(({ columns, delimiter, end, odd, inserted, isClosed, options }) => {
    const header = columns.map((_, index) => `c${index}`);
    const rows = Array.from({ length: 2400 }, (_, row) =>
      columns.map(([values, isQuoted]) => {
        const value = values[row % values.length];
        return isQuoted ? `"${value.replaceAll('"', '""')}"` : value;
      }),
    );
    for (const [row, column, value] of odd) rows[2399 - (row % 500)][column % columns.length] = value;
    for (const [row, kind] of inserted) {
      const cells = { header, blank: header.map(() => ''), total: header.map((_, at) => (at ? '' : 'Total')) }[kind];
      rows.splice(rows.length - (row % 500), 0, cells);
    }
    const text = [header, ...rows].map((cells) => cells.join(delimiter)).join(end) + (isClosed ? end : '');
    return { text, options: { ...options, delimiter, headerRow: '1' } };
  });

const piecesOf = (text: string) => Readable.from(text.match(/[^]{1,5001}/gu));
const outcomeOf = (work: Promise<unknown>) => work.catch((error: Error) => error.message);

describe('simple rows of a CSV file', () => {
  it('are surveyed as the scanner would survey them', async () => {
    let skimmed = 0;
    const property = fc.asyncProperty(files, async ({ text, options: given }) => {
      const options = csvOptions(given);
      const layout = await layoutOf('t.csv', () => piecesOf(text), options);
      const survey = async (skims: boolean) => {
        const pass = (visit, surveying?) => {
          const countInnerRow = () => (skimmed++, surveying.countInnerRow());
          const simple = SimpleRows.of(layout, options);
          const skim = skims && surveying && skimmer(simple, { ...surveying, countInnerRow }, options, true);
          return visitRows('t.csv', piecesOf(text), layout, options, visit, skim || undefined);
        };
        const surveyed = await surveyRows(layout, pass, () => true, { whole: true, options, withheld: () => [] });
        return surveyed.finish({ name: 't.csv', unit: 'line' }, pass);
      };
      assert.deepEqual(await outcomeOf(survey(true)), await outcomeOf(survey(false)));
    });
    await fc.assert(property, { ...RUNS, endOnFailure: true });
    assert.ok(skimmed > 100 * RUNS.numRuns, `${skimmed} rows were skimmed`);
  });

  it('give the lines for COPY that the scanner would give', async () => {
    let copied = 0;
    const property = fc.asyncProperty(files, fc.nat(7), async ({ text, options }, unwanted) => {
      const read = () => Readable.from(piecesOf(text).map((piece) => Buffer.from(piece)));
      const file = { name: 't.csv', size: 0, stamp: '', isFresh: false, read, refuseChanged: async () => {} };
      const linesOf = async (ending?: (line: number) => string) => {
        const table = await csv.inspect(file, { whole: true, options, withheld: () => [] });
        const wanted = table.columns
          .map(({ name, targetType = 'text' }) => ({ name, targetType }))
          .filter((_, index, all) => index !== unwanted || all.length === 1);
        let lines = '';
        for await (const batch of table.read(wanted, { ending })) {
          for (const row of batch) {
            if ('bytes' in row) copied += row.count;
            if ('bytes' in row) lines += row.bytes.toString();
            else if (row.broken || row.unfit || row.values.join().includes('\0')) lines += `rejected ${row.line}\n`;
            else lines += copyLine([...row.values, `é${row.line}`]);
          }
        }
        return lines;
      };
      assert.equal(await outcomeOf(linesOf((line) => `\té${line}\n`)), await outcomeOf(linesOf()));
    });
    await fc.assert(property, { ...RUNS, endOnFailure: true });
    assert.ok(copied > 300 * RUNS.numRuns, `${copied} rows were copied`);
  });

  it('are read in a wide file, where a short row does not take long to refuse', async () => {
    const row = (width: number) => Array.from({ length: width }, (_, at) => ['2024-01-31', '1.5', '7'][at % 3]).join();
    const header = Array.from({ length: 100 }, (_, at) => `c${at}`).join();
    const { rows, rejects } = await readFile([header, ...Array(2100).fill(row(100)), row(99), row(100)].join('\n'));
    assert.deepEqual([rows.length, rejects.map(({ position }) => position)], [2101, ['t.csv, line 2102']]);
  });
});
