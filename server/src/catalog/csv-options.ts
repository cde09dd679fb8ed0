/** The values that the options of a CSV source take. */
import * as z from 'zod';
import { annotated, choice, fromText, textThat } from './values';

const DELIMITERS = new Map(
  Object.entries({ comma: ',', semicolon: ';', tab: '\t', '\\t': '\t', pipe: '|', space: ' ' }),
);
const MARKS = new Map(Object.entries({ '.': '.', ',': ',', point: '.', comma: ',' }));
const ENCODING_ALIASES = /^(?:cp-?1252|latin-?1|iso-?8859-1|ansi)$/i;
const DATE_FORMAT = /^(?:D{1,2}\W*M{1,4}\W*Y{1,4}|M{1,4}\W*D{1,2}\W*Y{1,4}|Y{1,4}\W*M{1,4}\W*D{1,2})(?:[ T]H.*)?$/i;

export const delimiter = fromText(
  'one character other than a quote, or `comma`, `semicolon`, `tab`, `pipe` or `space`',
  (text) => DELIMITERS.get(text.toLowerCase()) ?? (/^[^"\r\n\0]$/.test(text) ? text : undefined),
);

const encodings = choice('utf-8', 'utf-16', 'utf-16le', 'utf-16be', 'windows-1252');
export const encoding = annotated(
  z.preprocess((name) => (typeof name === 'string' && ENCODING_ALIASES.test(name) ? 'windows-1252' : name), encodings),
  encodings.meta() ?? {},
);

export const headerRow = textThat('a line number, or 0 for no header', (digits) => /^\d{1,6}$/.test(digits));

export const decimal = fromText('`"."`, `","`, `point` or `comma`', (text) => MARKS.get(text.toLowerCase()));

export const dateFormat = textThat('a pattern such as `DD/MM/YYYY`, `MM/DD/YY` or `YYYYMMDD`', (text) =>
  DATE_FORMAT.test(text),
);

const pattern = textThat('a file name with no folder, such as `prices_*.csv`', (text) => /^[^/\\\0]+$/.test(text));
export const files = z.union([pattern, z.array(pattern)], {
  error: 'a file name with no folder, such as `prices_*.csv`, or a list of them',
});
