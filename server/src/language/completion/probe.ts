/**
 * Finds out what is being typed. Half-typed YAML seldom parses, so a marker goes in at the cursor, with whatever would
 * finish the line, and the catalog's own parser says where the marker landed.
 */
import type { Catalog } from '../../catalog/model/model';
import { parseCatalog } from '../../catalog/parse-catalog';
import type { CatalogFile } from '../../catalog/yaml/tree';
import type { Span } from '../../sql/filter';
import { blanked, lineAt } from '../lines';
import { spotAt, type Cursor, type Spot } from '../sites';

export const MARKER = 'zqcursorqz';
const MAX_BROKEN_LINES = 3;

export interface Probe extends Spot {
  /** Parsed from the patched text. */
  catalog: Catalog;
  /** The text as the user has it. */
  text: string;
  offset: number;
  line: Span;
  /** Where a span around the marker is in the user's text, cut to the cursor's line. */
  unpatched(span: Span): Span;
}

/** `quote` goes in after the marker, and `tail` at the end of the line. */
interface Ending {
  quote: string;
  tail: string;
}

export function probe(files: CatalogFile[], { file, offset }: Cursor): Probe | undefined {
  const text = files.find(({ name }) => name === file)?.text;
  if (text === undefined) return undefined;
  const line = lineAt(text, offset);
  const before = text.slice(line.start, offset);
  const after = text.slice(offset, line.end).replace(/(?:^|(?<![ \t])[ \t]+)(?:#.*)?$/, '');
  const others = files.filter(({ name }) => name !== file);
  const endings = endingsFor(before, after);
  let head = text.slice(0, line.start);
  let foot = text.slice(offset + after.length);

  const attempt = ({ quote, tail }: Ending): Probe | number | undefined => {
    const middle = before + MARKER + quote + after + tail;
    const catalog = parseCatalog([...others, { name: file, text: head + middle + foot }]);
    const problem = catalog.documents.get(file)?.problem;
    if (problem)
      return problem.start < line.start ? problem.start : problem.start - middle.length + before.length + after.length;
    const spot = spotAt(catalog, { file, offset: offset + 1 });
    if (!spot?.node.text.includes(MARKER)) return undefined;
    const unpatched = ({ start, end }: Span): Span => ({
      start: Math.max(start, line.start),
      end: Math.max(offset, Math.min(end - MARKER.length - quote.length, offset + after.length)),
    });
    return { ...spot, catalog, text, offset, line, unpatched };
  };

  for (let round = 0; round <= MAX_BROKEN_LINES + 1; round++) {
    const problems: number[] = [];
    for (const ending of endings) {
      const result = attempt(ending);
      if (typeof result === 'object') return result;
      // It parses and the marker is in no scalar, as in a comment.
      if (result === undefined && ending.tail !== ':') return undefined;
      if (result !== undefined) problems.push(result);
    }
    const broken = problems.find((at) => at < line.start || at > line.end);
    if (broken === undefined || round >= MAX_BROKEN_LINES) {
      // From the user's text, as a line blanked for its neighbour's fault may be a parent.
      const parents = onlyParents(text.slice(0, line.start), before);
      if (head === parents && foot === '') break;
      [head, foot] = [parents, ''];
    } else if (broken < line.start) head = blankLine(head, broken);
    else foot = blankLine(foot, broken - offset - after.length);
  }
  return undefined;
}

/** The likeliest first, as each costs a parse. */
function endingsFor(before: string, after: string): Ending[] {
  const written = before + after;
  const open = ['"', "'"].filter((quote) => written.split(quote).length % 2 === 0);
  const closers = openBrackets(written);
  const tails = /[:[{]|^\s*- /.test(written) ? [closers, ''] : [':', ''];
  return [...open, ''].flatMap((quote) => [...new Set(tails)].map((tail) => ({ quote, tail })));
}

function openBrackets(line: string): string {
  const closers: string[] = [];
  for (const character of line) {
    if (character === '[') closers.unshift(']');
    else if (character === '{') closers.unshift('}');
    else if (character === closers[0]) closers.shift();
  }
  return closers.join('');
}

function blankLine(text: string, offset: number): string {
  return blanked(text, lineAt(text, Math.min(offset, text.length)));
}

/** The last resort: blanks every line but those that the cursor's line is indented under. Keeps every offset. */
function onlyParents(head: string, before: string): string {
  let depth = before.search(/[^ ]|$/);
  const lines = head.split(/(?<=\n)/).reverse();
  const kept = lines.map((line) => {
    const indent = line.search(/[^ ]|$/);
    if (indent >= depth || /^\s*(?:#|$)/.test(line)) return line.replace(/[^\r\n]/g, ' ');
    depth = indent;
    return line;
  });
  return kept.reverse().join('');
}
