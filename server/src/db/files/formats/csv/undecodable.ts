/** Helps the user to name a file's encoding, which its bytes cannot tell. */
import { Failure } from '../../../../protocol/failure';
import { bytesOf } from '../../storage/bytes';
import type { StoredFile } from '../../storage/storage';
import { readAs } from './encoding';
import { layoutOf } from './layout';
import type { ProfileRequest } from './options';
import { Scanner, type CsvRecord, type Syntax } from './scanner';

const USUAL_ENCODINGS = ['utf-8', 'windows-1252', 'windows-1250', 'windows-1251', 'shift_jis', 'gbk'];
const [SHOWN_BEFORE, SHOWN_CHARACTERS] = [24, 72];
const HIGH_BYTE = /[\x80-\xff]/;
const LINES: Syntax = { delimiter: ',', quote: null };

/** The file with one character for each byte, in which ASCII's line ends, delimiters and quotes can still be found. */
type RawText = () => AsyncIterable<string>;

export async function explainUndecodable(
  file: StoredFile,
  encoding: string,
  request: ProfileRequest,
): Promise<Failure> {
  async function* text(): AsyncGenerator<string> {
    for await (const chunk of bytesOf(file, request.signal)) yield chunk.toString('latin1');
  }
  const fails = ({ raw }: CsvRecord): boolean => HIGH_BYTE.test(raw) && decode(raw, encoding) === undefined;
  const line = encoding.startsWith('utf-16') ? undefined : await findRecord(file, text, LINES, 1, fails);
  if (!line) {
    return new Failure(`${file.name} is not ${encoding} text. Check that it is complete, and the option "encoding".`);
  }
  const cause = `${file.name}, line ${line.line} is not ${encoding} text.`;
  if ((await findRecord(file, text, LINES, 1, () => true))?.raw.startsWith('\xef\xbb\xbf')) {
    return new Failure(`${cause} The file's byte order mark outranks the option "encoding", so fix that line.`);
  }
  if (line.raw.includes('\0')) {
    const remedy = 'If it is UTF-16 with no byte order mark, set the option "encoding" to utf-16le or utf-16be.';
    return new Failure(`${cause} ${remedy}`, {
      detail: { code: 'option-needed', option: 'encoding', values: ['utf-16le', 'utf-16be'] },
    });
  }
  const values = USUAL_ENCODINGS.filter((label) => decode(line.raw, label) !== undefined);
  const shown = request.whole ? await shownPart(file, text, line, encoding, fails, request) : '';
  const readings = values.map((label) => (HIGH_BYTE.test(shown) ? `${label} (${excerpt(shown, label)})` : label));
  return new Failure(`${cause} Set the option "encoding" to the one it is in, such as ${readings.join(', ')}.`, {
    detail: { code: 'option-needed', option: 'encoding', values },
  });
}

/** The line, less any value that may be a disabled field's. */
async function shownPart(
  file: StoredFile,
  text: RawText,
  line: CsvRecord,
  encoding: string,
  fails: (record: CsvRecord) => boolean,
  { options, withheld, withholdsAny = true }: ProfileRequest,
): Promise<string> {
  if (!withholdsAny) return line.raw;
  const layout = await layoutOf(file.name, text, options).catch(() => undefined);
  if (!layout) return '';
  if (layout.header && line.line <= layout.header.line) return line.raw;
  const row = await findRecord(file, text, layout, layout.firstLine, fails);
  if (!row || row.broken !== undefined || row.values.length !== layout.width) return '';
  const names = layout.names.map((name) => decode(name, encoding) ?? name);
  const hidden = new Set(withheld(names));
  return row.values.filter((_, index) => !hidden.has(names[index] ?? '')).join(layout.delimiter);
}

async function findRecord(
  file: StoredFile,
  text: RawText,
  syntax: Syntax,
  from: number,
  wanted: (record: CsvRecord) => boolean,
): Promise<CsvRecord | undefined> {
  const scanner = new Scanner(file.name, syntax, from);
  const search = (piece: string, final: boolean): CsvRecord | undefined => {
    scanner.push(piece, final);
    for (let record; (record = scanner.next());) if (wanted(record)) return record;
    return undefined;
  };
  for await (const piece of text()) {
    const found = search(piece, false);
    if (found) return found;
  }
  return search('', true);
}

function decode(raw: string, encoding: string): string | undefined {
  return readAs(Buffer.from(raw, 'latin1'), encoding);
}

/** The part around the first character that depends on the encoding. */
function excerpt(raw: string, encoding: string): string {
  const start = Math.max(0, raw.search(HIGH_BYTE) - SHOWN_BEFORE);
  const text = (decode(raw, encoding) ?? '').slice(start, start + SHOWN_CHARACTERS);
  return `"${text.replace(/\p{Cc}/gu, ' ')}"`;
}
