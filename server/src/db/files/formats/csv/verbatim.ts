/** Turns simple rows whose values pass as they are into lines for COPY, byte by byte. */
import type { CopyLines, LineEnding } from '../format';
import type { Shortcut } from './scanner';
import type { SimpleRows } from './simple-rows';

const [TAB, LF, CR, BACKSLASH, LETTER_N] = [9, 10, 13, 92, 78];
const NEEDS_CARE = '\\\\\\t\\0';

/** By column. A typed value loses the spaces around it, and is NULL if nothing is left. */
export type Use = 'text' | 'typed' | 'unwanted';

export function verbatim(
  simple: SimpleRows,
  uses: Use[],
  leftOut: ReadonlyMap<number, unknown>,
  ending: LineEnding,
  emit: (lines: CopyLines) => void,
): Shortcut {
  const { quote, notNull, layout } = simple;
  const trimmed = `(?!\\s)${simple.bare(NEEDS_CARE)}(?<!\\s)`;
  const trimmedInQuotes = `${quote}(?!\\s)[^${quote}\\r\\n${NEEDS_CARE}]+(?<!\\s)${quote}`;
  const fields: Record<Use, string> = {
    text: `${notNull}(?:${simple.bare(NEEDS_CARE)}|${simple.quoted(NEEDS_CARE)})|`,
    typed: `${notNull}(?:${trimmed}${quote && `|${trimmedInQuotes}`})|`,
    unwanted: `${simple.bare()}|${simple.quoted()}|`,
  };
  const pattern = simple.row(uses.map((use) => fields[use]));
  const isWanted = Uint8Array.from(uses, (use) => Number(use !== 'unwanted'));
  const syntax = { delimiter: layout.delimiter.charCodeAt(0), quote: quote ? quote.charCodeAt(0) : -1 };

  return (text, start, line) => {
    const endings: string[] = [];
    let end = start;
    for (let next; !leftOut.has(line + endings.length) && (next = pattern.endOf(text, end)); end = next) {
      endings.push(ending(line + endings.length));
    }
    const count = endings.length;
    if (count > 0) emit({ bytes: transcribe(Buffer.from(text.slice(start, end)), syntax, isWanted, endings), count });
    return { end, lines: count };
  };
}

/** `rows` have passed the pattern, and there is an ending for each. */
function transcribe(
  rows: Buffer,
  { delimiter, quote }: { delimiter: number; quote: number },
  isWanted: Uint8Array,
  endings: string[],
): Buffer {
  const width = isWanted.length;
  const added = endings.reduce((bytes, ending) => bytes + 2 * width + 3 * ending.length, 0);
  const out = Buffer.allocUnsafe(rows.length + added);
  let [at, size] = [0, 0];
  for (const ending of endings) {
    let byte = 0;
    for (let field = 0; field < width; field++) {
      const before = size;
      byte = rows[at++] as number;
      if (byte === quote) {
        while ((byte = rows[at++] as number) !== quote || (byte = rows[at++] as number) === quote) out[size++] = byte;
      } else {
        for (; byte !== delimiter && byte !== LF && byte !== CR; byte = rows[at++] as number) out[size++] = byte;
        if (size === before) {
          out[size++] = BACKSLASH;
          out[size++] = LETTER_N;
        }
      }
      if (isWanted[field]) out[size++] = TAB;
      else size = before;
    }
    if (byte === CR && rows[at] === LF) at++;
    if (ending === '\n') out[size - 1] = LF;
    else size += out.write(ending, size - 1) - 1;
  }
  return out.subarray(0, size);
}
