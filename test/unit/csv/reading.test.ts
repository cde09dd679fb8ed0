import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { readFile } from './read-file';

const CLEAN = 'id,name,price,day\n1,Zoë €,1234.50,2024-01-31\n2,Bob,0.25,2024-02-01\n';
const GERMAN = 'id;name;price;day\r\n1;Zoë €;1.234,50;31.01.2024\r\n2;Bob;0,25;01.02.2024\r\n';
const SAVED_AS: Record<string, string | Buffer> = {
  'clean text': CLEAN,
  'a byte order mark and mixed line ends': `\ufeff${CLEAN.replace('\n', '\r\n')}`,
  'lone carriage returns': CLEAN.replaceAll('\n', '\r'),
  'semicolons and decimal commas': GERMAN,
  'a sep= line': `sep=;\r\n${GERMAN}`,
  'UTF-16 with tabs': Buffer.from(`\ufeff${CLEAN.replaceAll(',', '\t')}`, 'utf16le'),
  'big-endian UTF-16': Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16(),
  'a title': `Prices, by day\n\n${CLEAN}`,
  'a padded title and blank rows': `Prices;;;\n;;;\n${GERMAN};;;\n\n`,
  'empty columns at the end': CLEAN.replaceAll('\n', ',,\n'),
  'spaces after the commas': CLEAN.replaceAll(',', ', '),
  'American spellings': 'id,name,price,day\n1,Zoë €,"1,234.50",1/31/2024\n2,Bob,0.25,2/1/2024',
  'month names': CLEAN.replace('2024-01-31', '31-Jan-2024').replace('2024-02-01', '"February 1, 2024"'),
  gzip: gzipSync(CLEAN),
};

describe('reading a CSV file', () => {
  for (const [form, content] of Object.entries(SAVED_AS)) {
    it(`gives the same values for ${form}`, async () => {
      assert.deepEqual(await readFile(content), {
        fields: ['id bigint', 'name text', 'price numeric', 'day date'],
        rows: [
          ['1', 'Zoë €', '1234.50', '2024-01-31'],
          ['2', 'Bob', '0.25', '2024-02-01'],
        ],
        rejects: [],
      });
    });
  }

  it('keeps as text what a type would change, however late it comes', async () => {
    for (const value of ['00420', '+49', '1e5', '12345678901234567890', '-0', '555 123 456', '192.168.100.200']) {
      const { fields, rows } = await readFile(`a,b\n${'1,2\n'.repeat(30_000)}1,${value}\n`);
      assert.deepEqual([fields[1], rows.at(-1)], ['b text', ['1', value]]);
    }
  });

  it('reads exponents among numbers, and not among codes', async () => {
    const { fields, rows } = await readFile('a;b;c;d;e\n7;1,5;1e5;1e5;2\n1.2345E+03;-2,5e-3;2e7;0.5;1e-05\n');
    assert.deepEqual(fields, ['a numeric', 'b numeric', 'c text', 'd numeric', 'e numeric']);
    assert.deepEqual(rows[1], ['1.2345E+03', '-2.5e-3', '2e7', '0.5', '1e-05']);
  });

  const AMBIGUOUS: [string | Buffer, RegExp, Record<string, string>, string][] = [
    ['a;b\nx;1.234\n', /line 2: "1.234".*"decimal"/, { decimal: ',' }, '1234'],
    ['a,b\nx,01/02/2024\n', /line 2: "01\/02\/2024".*"dateFormat"/, { dateFormat: 'MM/DD/YYYY' }, '2024-01-02'],
    ['a,b\nx,31/01/24\n', /line 2: "31\/01\/24".*"dateFormat"/, { dateFormat: 'DD/MM/YY' }, '2024-01-31'],
    ['x,7\ny,8\n', /line 1: "7".*"headerRow"/, { headerRow: '0' }, '7'],
    ['a;b,c\nx;y,z\n', /line 1.*"delimiter"/, { delimiter: ';' }, 'y,z'],
    ['a\tb\nx\t"open\ny\t5"\n', /line 2.*"quote"/, { quote: 'none' }, '"open'],
  ];
  for (const [content, message, options, value] of AMBIGUOUS) {
    it(`asks for ${JSON.stringify(options)}, and follows it`, async () => {
      await assert.rejects(readFile(content), message);
      assert.deepEqual((await readFile(content, { options })).rows[0], ['x', value]);
    });
  }

  it('does not take decimal commas for the delimiter under a title with a comma', async () => {
    assert.deepEqual((await readFile('Prices, net\na;b\nx;1,5\ny;2,5\n')).rows[0], ['x', '1.5']);
  });

  it('takes only days that exist for dates', async () => {
    const { fields } = await readFile('a,b,c\n2024-02-29,2023-02-29,2024-04-31\n2024-12-31,2024-01-01,2024-01-01\n');
    assert.deepEqual(fields, ['a date', 'b text', 'c text']);
  });

  it('takes the listed values for NULL', async () => {
    const { fields, rows } = await readFile('a,b\nx,N/A\ny,2\n', { options: { nullValues: 'N/A' } });
    assert.deepEqual([fields[1], rows[0]], ['b bigint', ['x', null]]);
  });

  it('takes a listed value in quotes for text, unless numbers are in quotes too', async () => {
    const options = { nullValues: 'N/A' };
    assert.deepEqual((await readFile('a,b\n1,"N/A"\n2,N/A\n3,4\n', { options })).rows, [
      ['1', 'N/A'],
      ['2', null],
      ['3', '4'],
    ]);
    const { fields, rows } = await readFile('"a","b"\n"N/A","N/A"\n"x","4"\n', { options });
    assert.deepEqual([fields[1], rows[0]], ['b bigint', ['N/A', null]]);
  });

  it('reads tab-separated text as written where its quotes are no quoting', async () => {
    const cells = ['"Hello" she said', '"unclosed', 'plain', '"whole"', '5"'];
    const { rows, rejects } = await readFile(`a\tb\n${cells.map((cell) => `x\t${cell}\n`).join('')}`);
    assert.deepEqual([rows.map(([, cell]) => cell), rejects], [cells, []]);
  });

  it('keeps the quoting of tab-separated text that needs it', async () => {
    const { rows, rejects } = await readFile('a\tb\nx\t"say ""hi""\tnow"\ny\t"open\n');
    assert.deepEqual(rows, [['x', 'say "hi"\tnow']]);
    assert.match(rejects[0]!.reason, /"quote" to none/);
  });

  it('takes another quote, or none', async () => {
    assert.deepEqual((await readFile(`a,b\n"x,'it''s, ok'\n`, { options: { quote: "'" } })).rows, [['"x', "it's, ok"]]);
    assert.deepEqual((await readFile('a,b\n"x,y"\n', { options: { quote: 'none' } })).rows, [['"x', 'y"']]);
  });

  it('asks whether a line that stands alone over one column is a title', async () => {
    await assert.rejects(readFile('Customers\n\nname\nAnn\n'), /line 1.*"headerRow"/);
  });

  it('names repeated and blank headings apart', async () => {
    assert.deepEqual((await readFile('n,n,,n_2\na,b,c,d\n')).fields, [
      'n text',
      'n_3 text',
      'column_3 text',
      'n_2 text',
    ]);
  });

  it('rejects broken rows by their line, and reads those after them', async () => {
    const { rows, rejects } = await readFile('a,b\n1,"x\ny"\n2,"open\n3,ok\n4,"ok"\n5\n6,\0\n7,"open\n8,ok\n');
    assert.deepEqual(
      rows.map(([id]) => id),
      ['1', '3', '4', '8'],
    );
    assert.deepEqual(
      rejects.map(({ kind, position, raw }) => `${kind} ${position}: ${raw}`),
      ['bad t.csv, line 4: 2,"open', 'bad t.csv, line 7: 5', 'ugly t.csv, line 8: 6,\0', 'bad t.csv, line 9: 7,"open'],
    );
  });

  it('refuses a record over the limit, but tells an open quote from one', async () => {
    await assert.rejects(readFile(`a,b\n1,x\n2,"${'x'.repeat(8_000_000)}"\n`), /line 3.*limit of 8,000,000/);
    const { rows, rejects } = await readFile(`a,b\n1,x\n2,"open\n${`3,${'x'.repeat(1000)}\n`.repeat(9000)}`);
    assert.deepEqual([rows.length, rejects.length], [9001, 1]);
  });

  it('fails when the file changes after it was described', async () => {
    await assert.rejects(readFile(CLEAN, { afterDescribing: (path) => appendFileSync(path, 'x') }), /t.csv changed/);
  });

  it('fails on a gzipped file that is cut short', async () => {
    await assert.rejects(readFile(gzipSync(CLEAN).subarray(0, -9), { name: 't.csv.gz' }), /cannot be read/);
  });

  it('gives a page', async () => {
    const page = { orderBy: [], offset: 1, limit: 1, characters: 2 };
    assert.deepEqual((await readFile('a,b\n1,one\n2,two\n3,three\n', { page })).rows, [['2', 'tw']]);
  });
});
