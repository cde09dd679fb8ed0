import type { Span } from '../../sql/filter';
import type { Place } from '../diagnostics/diagnostic';
import type { ScalarNode } from './tree';

const BLANK = /[ \t\r\n]/;
const HEX_DIGITS: Record<string, number> = { x: 2, u: 4, U: 8 };

/**
 * Where a span of a scalar's text is in the file. Folding and indentation only add or remove white space, so in every
 * style the nth visible character of the text is the nth visible character or escape of the source.
 */
export function placeInScalar(scalar: ScalarNode, span: Span): Place {
  const units = visibleUnits(scalar);
  const first = countVisible(scalar.text.slice(0, span.start));
  const last = countVisible(scalar.text.slice(0, span.end)) - 1;
  const end = units[last]?.end ?? units[0]?.start ?? 0;
  const start = first > last ? end : (units[first]?.start ?? end);
  return { file: scalar.file, start: scalar.start + start, end: scalar.start + end };
}

function countVisible(text: string): number {
  return text.replace(/[ \t\r\n]+/g, '').length;
}

/** The source's span for each UTF-16 code unit of the text that is not white space. */
function visibleUnits({ source, style }: ScalarNode): Span[] {
  const quoted = style === 'single' || style === 'double';
  const limit = quoted ? source.length - 1 : source.length;
  const units: Span[] = [];
  let start = style === 'block' ? source.indexOf('\n') + 1 || limit : Number(quoted);
  while (start < limit) {
    const { length, visible } = pieceAt(source, start, style);
    for (let unit = 0; unit < visible; unit++) units.push({ start, end: start + length });
    start += length;
  }
  return units;
}

function pieceAt(source: string, offset: number, style: ScalarNode['style']): { length: number; visible: number } {
  const character = source.charAt(offset);
  if (style === 'single' && character === "'") return { length: 2, visible: 1 };
  if (style !== 'double' || character !== '\\') return { length: 1, visible: BLANK.test(character) ? 0 : 1 };
  const letter = source.charAt(offset + 1);
  const digits = HEX_DIGITS[letter];
  if (digits === undefined) return { length: 2, visible: /[tnr \t\r\n]/.test(letter) ? 0 : 1 };
  const codePoint = Number.parseInt(source.slice(offset + 2, offset + 2 + digits), 16);
  return { length: 2 + digits, visible: countVisible(String.fromCodePoint(codePoint)) };
}
