/** The values that the options of a source of files take. */
import { normalizeEncoding } from '@exodus/bytes/encoding-lite.js';
import * as z from 'zod';
import { choice, describedChoice, fromText, textThat } from './values';

const DELIMITERS = new Map(
  Object.entries({ comma: ',', semicolon: ';', tab: '\t', '\\t': '\t', pipe: '|', space: ' ' }),
);
const MARKS = new Map(Object.entries({ '.': '.', ',': ',', point: '.', comma: ',' }));
const QUOTES = new Map(Object.entries({ double: '"', single: "'", none: 'none' }));
const ENCODING_ALIASES = /^(?:cp-?1252|latin-?1|ansi)$/i;
const DATE_FORMAT = /^(?:D{1,2}\W*M{1,4}\W*Y{1,4}|M{1,4}\W*D{1,2}\W*Y{1,4}|Y{1,4}\W*M{1,4}\W*D{1,2})(?:[ T]H.*)?$/i;

export const delimiter = fromText(
  'one character other than a quote, or `comma`, `semicolon`, `tab`, `pipe` or `space`',
  (text) => DELIMITERS.get(text.toLowerCase()) ?? (/^[^"\r\n\0]$/.test(text) ? text : undefined),
);

export const quote = fromText(
  '`double`, `single`, `none` or one character',
  (text) => QUOTES.get(text.toLowerCase()) ?? (/^[^\s\0]$/.test(text) ? text : undefined),
).meta({ choices: [...QUOTES.keys()], takesOthers: true });

const usualEncodings = choice(
  ...['utf-8', 'utf-16', 'utf-16le', 'utf-16be', 'windows-1250', 'windows-1251', 'windows-1252', 'windows-1253'],
  ...['windows-1254', 'iso-8859-2', 'iso-8859-15', 'macintosh', 'shift_jis', 'euc-jp', 'euc-kr', 'gbk', 'big5'],
);
export const encoding = fromText(
  'the label of an encoding, such as `utf-8`, `windows-1250` or `shift_jis`',
  (label) => {
    const name =
      usualEncodings.safeParse(label).data ?? normalizeEncoding(ENCODING_ALIASES.test(label) ? 'latin1' : label);
    // The standard's stand-in for the encodings that it refuses to decode.
    return name === null || name === 'replacement' ? undefined : name;
  },
).meta({ ...usualEncodings.meta(), takesOthers: true });

export const totals = describedChoice({
  keep: 'Every row is data.',
  skip: 'Also leaves out a row that may or may not be a total.',
});

export const units = describedChoice({
  keep: 'The row under the header is data.',
  skip: 'Leaves out the row under the header unless it holds a number, a date or a boolean.',
});

export const headerRow = textThat('a line number, or 0 for no header', (digits) => /^\d{1,6}$/.test(digits));

export const decimal = fromText('`"."`, `","`, `point` or `comma`', (text) => MARKS.get(text.toLowerCase()));

export const dateFormat = textThat('a pattern such as `DD/MM/YYYY`, `MM/DD/YY` or `YYYYMMDD`', (text) =>
  DATE_FORMAT.test(text),
);

const PATTERN = 'a path within the folder, such as `prices_*.csv` or `2024/**/*.csv`';
const isWithinFolder = (text: string): boolean =>
  text.split('/').every((part) => /^[^\\\0]+$/.test(part) && part !== '.' && part !== '..');
const pattern = textThat(PATTERN, isWithinFolder);
export const files = z.union([pattern, z.array(pattern)], { error: `${PATTERN}, or a list of them` });

export const sheet = textThat("a sheet's name", (text) => text !== '');
