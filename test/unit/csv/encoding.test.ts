import assert from 'node:assert/strict';
import { encoding } from '../../../server/src/catalog/schema/csv-options';
import { readFile } from './read-file';

const bytes = (text: string) => Buffer.from(text, 'latin1');

describe("a CSV file's encoding", () => {
  const WORDS = [
    ['windows-1250', '\xa3\xf3d\x9f', 'Łódź'],
    ['windows-1251', '\xcc\xee\xf1\xea\xe2\xe0', 'Москва'],
    ['windows-1252', '\x80 \xe9', '€ é'],
    ['shift_jis', '\x93\x8c\x8b\x9e\x95\x5c', '東京表'],
  ];
  for (const [label, written, word] of WORDS) {
    it(`has to be named for ${label}, which the failure shows`, async () => {
      const content = bytes(`a,b\r\n${'1,x\r\n'.repeat(30_000)}2,${written}\r\n`);
      await assert.rejects(readFile(content), new RegExp(`line 30002 .*"encoding".*${label} \\("2,${word}"\\)`));
      assert.deepEqual((await readFile(content, { options: { encoding: label! } })).rows.at(-1), ['2', word]);
    });
  }

  it('can be any of the standard', async () => {
    for (const [label, written, word] of [
      ['iso-8859-16', '\xaa', 'Ș'],
      ['ks_c_5601-1987', '\x8c\x63', '똠'],
    ]) {
      const options = { encoding: encoding.parse(label) };
      assert.deepEqual((await readFile(bytes(`a,b\nx,${written}\n`), { options })).rows, [['x', word]]);
    }
    assert.deepEqual(
      ['UTF8', 'utf-16', 'ansi', 'ISO-8859-1', 'sjis', 'klingon', 'iso-2022-kr'].map(
        (it) => encoding.safeParse(it).data,
      ),
      ['utf-8', 'utf-16', 'windows-1252', 'windows-1252', 'shift_jis', undefined, undefined],
    );
  });

  it('follows a byte order mark before the option', async () => {
    const { rows } = await readFile('\ufeffa,b\nx,é\n', { options: { encoding: 'windows-1250' } });
    assert.deepEqual(rows, [['x', 'é']]);
  });

  it('fails for a character that is cut short, and for UTF-16 with no mark', async () => {
    await assert.rejects(readFile(bytes('a,b\nx,\xc3')), /line 2 is not utf-8/);
    for (const text of ['a,b\nx,y\n', 'a,b\nx,é\n'])
      await assert.rejects(readFile(Buffer.from(text, 'utf16le')), /UTF-16.*"encoding"/);
  });

  it('shows no part of a disabled field, however the row is broken', async () => {
    for (const row of ['x,secr\xe9t', 'x,"one\nsecr\xe9t,too"', 'secr\xe9t', '\xe9,"secret']) {
      await assert.rejects(
        readFile(bytes(`a,pin\nx,y\n${row}\n`), { withheld: () => ['pin'] }),
        ({ message }: Error) => message.includes('"encoding"') && !message.includes('secr'),
      );
    }
  });
});
