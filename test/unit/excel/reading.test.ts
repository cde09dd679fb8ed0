import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SharedStrings } from '../../../server/src/db/files/formats/excel/shared-strings';
import { shownBy } from '../../../server/src/db/files/formats/excel/styles';
import { rows, workbook, zip, type Book } from '../../support/workbook';
import { readBook } from './read-book';

const FIXTURES = join(__dirname, 'fixtures');
const sheet = (data: string, book: Partial<Book> = {}) => workbook({ sheets: { S: data }, ...book });

async function column(cells: string[], book?: Partial<Book>) {
  const read = await readBook(sheet(rows(['id', 'v'], ...cells.map((cell, at) => [100 - at, cell])), book));
  return { type: read.fields.split(' ').at(-1), values: read.rows.map((row) => row[1]), rejects: read.rejects };
}

describe('workbooks of other programs', () => {
  for (const name of readdirSync(FIXTURES).filter((it) => it.endsWith('.xlsx'))) {
    it(`reads ${name} value for value`, async () => {
      const bytes = readFileSync(join(FIXTURES, name));
      const orders = await readBook(bytes, 'Orders');
      assert.deepEqual(orders.objects, ['book.Orders', 'book.Sums']);
      assert.equal(
        orders.fields,
        'id bigint, zip text, price numeric, paid boolean, due date, seen timestamp, opens time, took interval, note text',
      );
      assert.deepEqual(
        orders.rows.map((row) => row.join('|')),
        [
          '1|00420|9.3|true|2024-02-29|2024-01-31 23:59:59.999|08:30:00|36:00:00|東京 & <b>',
          '123456789012345|12345|0.0000001|false|1999-12-31|2024-06-01 00:00:00|00:00:00|00:05:00| a\tb\nc ',
        ],
      );
      const sums = await readBook(bytes, 'Sums');
      assert.equal(sums.rows.join(' '), '1,2 3,6');
      assert.match(sums.rejects.join(), /sheet "Sums", row 3: "=A3\*2" .* no stored result/);
    });
  }
});

describe("a workbook's cells", () => {
  it('keep every digit of a number, and none of the noise of a double', async () => {
    const stored = [
      '4.5999999999999996',
      '9007199254740993',
      '1E+20',
      '-1.5E-3',
      '0.30000000000000004',
      '1.234',
      '2.0',
    ];
    const { values } = await column(stored.map((it) => ` ><v>${it}</v>`));
    assert.deepEqual(values, [
      '4.6',
      '9007199254740993',
      `1${'0'.repeat(20)}`,
      '-0.0015',
      '0.30000000000000004',
      '1.234',
      '2',
    ]);
  });

  it('count days as Excel does, and reject one that never was', async () => {
    const { values, rejects } = await column(
      [1, 59, 60, 61, -5, 2958465].map((it) => ` s="1"><v>${it}</v>`),
      { formats: [14] },
    );
    assert.deepEqual(values, ['1900-01-01', '1900-02-28', '1900-03-01', '9999-12-31']);
    assert.equal(rejects.length, 2);
  });

  it('are dates by their format, whatever text it has in it', () => {
    const codes = [
      '0.0 "days"',
      '[Red]0',
      '0.00E+00',
      'General',
      '\\d0',
      '[$-409]mmm\\-yy;@',
      'mm:ss.0',
      '[mm]:ss',
      'd/m h:mm',
    ];
    assert.equal(
      codes.map((code) => shownBy(164, code)).join(' '),
      `${'number '.repeat(5)}date time duration timestamp`,
    );
  });

  it('have rich, escaped and calculated text, without phonetic readings', async () => {
    const strings = [
      '<r><t>a</t></r><r><rPr><b/></rPr><t>b</t></r><rPh><t>x</t></rPh>',
      '<t>a_x000D_b_x005F_x000D_</t>',
    ];
    const cells = [' t="s"><v>0</v>', ' t="s"><v>1</v>', ' t="str"><f>A1</f><v>007</v>', '<![CDATA[</row>]]>', '12'];
    const { type, values } = await column(cells, { strings });
    assert.deepEqual([type, ...values], ['text', 'ab', 'a\rb_x000D_', '007', '</row>', '12']);
  });

  it('are rejected for an error, which has no say in the type', async () => {
    const { type, values, rejects } = await column([' ><v>1</v>', ' t="e"><f>1/0</f><v>#DIV/0!</v>', ' ><v>5</v>']);
    assert.deepEqual([type, ...values], ['bigint', '1', '5']);
    assert.match(rejects.join(), /row 3: "#DIV\/0!" is not a value/);
  });

  it('keep their places where some are missing, unnumbered or in a comment', async () => {
    const more = '<!-- </row><row r="3"><c r="A3"><v>9</v></c></row> --><row><c/><c><v>7</v></c></row>';
    const read = await readBook(sheet(rows(['a', 'b', 'c'], [1, null, 3]) + more), 'S', { totals: 'keep' });
    assert.equal(read.rows.join(' '), '1,,3 ,7,');
  });

  it('are found among more shared strings than memory holds', () => {
    const strings = new SharedStrings();
    const text = (index: number) => `${index}é`.padEnd(200, '語');
    for (let index = 0; index < 60_000; index++) strings.add(text(index));
    for (let index = 59_999; index >= 0; index -= 7) assert.equal(strings.get(index), text(index));
    assert.equal(strings.get(60_000), undefined);
  });
});

describe("a sheet's table", () => {
  it('is without its title, units, blank rows and total', async () => {
    const data = rows(
      ['Tea'],
      [],
      ['item', 'weight', 'price'],
      [null, 'kg', 'EUR'],
      ['a', 2, 4.5],
      [],
      ['b', 3, 6.25],
      ['Total', 5, 10.75],
    );
    const read = await readBook(sheet(data));
    assert.equal(read.rows.join(' '), 'a,2,4.5 b,3,6.25');
    assert.match(read.warnings.join(), /row 4 .* units.*row 8 .* totals/);
  });

  it('is shown by the page, with its errors', async () => {
    const data = rows(['a', 'b'], [1, 5], [2, ' t="e"><v>#REF!</v>'], [7, 9], [4, 1]);
    const read = await readBook(sheet(data), 'S', {}, { orderBy: [], offset: 1, limit: 2, characters: 20 });
    assert.equal(read.rows.join(' '), '2,#REF! 7,9');
  });

  it('loses no value that stands beside it far down', async () => {
    const many = Array.from({ length: 300 }, (_, id) => (id === 250 ? [id, 1, 'note'] : [id, 1]));
    assert.match((await readBook(sheet(rows(['a', 'b'], ...many)))).rejects.join(), /row 252: .* column C/);
  });
});

describe('a workbook that cannot be read', () => {
  const whole = sheet(rows(['a', 'b'], [1, 2]));
  const wrongSum = Buffer.from(whole);
  wrongSum[whole.lastIndexOf('xl/sheet0.xml') - 30]! ^= 1;
  const understated = Buffer.from(whole);
  understated.writeUInt32LE(10, whole.lastIndexOf('xl/sheet0.xml') - 22);
  const noise = Array.from({ length: 20_000 }, (_, it) => Math.sin(it)).join();
  for (const [what, bytes, message] of [
    ['is cut short', () => whole.subarray(0, -30), /is damaged/],
    ['is empty', () => Buffer.alloc(0), /no zip archive/],
    ['has a wrong checksum', () => wrongSum, /checksum/],
    ['expands further than it says', () => understated, /longer than it says/],
    ['is another kind of zip', () => zip({ 'a.txt': 'a' }), /lacks _rels/],
    ['is encrypted or old', () => Buffer.from('d0cf11e0a1b11ae1', 'hex'), /encrypted, or .* old \.xls/],
    ['has broken XML', () => sheet('<row><c></row>'), /not well-formed/],
    ['expands too far', () => sheet(' '.repeat(20_000_000)), /more than 200 times/],
    ['has an endless text', () => sheet(rows([noise + 'a'.repeat(9_000_000)])), /8,000,000 characters/],
    ['is nested too deep', () => sheet('<a>'.repeat(100)), /64 deep/],
  ] as const) {
    it(`is refused when it ${what}`, () => assert.rejects(readBook(bytes()), message));
  }
});
