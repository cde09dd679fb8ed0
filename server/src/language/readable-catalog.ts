/** What can be read of a catalog while it is being typed. Broken lines are blanked, which keeps every offset. */
import type { Catalog } from '../catalog/model/model';
import { parseCatalog } from '../catalog/parse-catalog';
import type { CatalogFile } from '../catalog/yaml/tree';
import { readDocument, type CatalogDocument } from '../catalog/yaml/yaml-tree';
import type { Span } from '../sql/filter';
import { blanked, lineAt } from './lines';

const MAX_MISTAKES = 5;
/** An open bracket or quote is noticed only on a later line. */
const LINES_BACK = 4;
/** Of all attempts at one file together, as each may have to parse it whole. */
const MAX_CHARACTERS = 4_000_000;

const KEY = /^[ -]*(?:"[^"]*"|'[^']*'|[^\s"'#[{*][^#]*?):(?=\s|$)/;

/** For features that only show things. Nothing may be checked, edited or run by it. */
export function readableCatalog(catalog: Catalog): Catalog {
  const documents = [...catalog.documents.values()];
  return documents.some(isBroken)
    ? { ...parseCatalog(documents.map(readablePart)), sqlFiles: catalog.sqlFiles }
    : catalog;
}

function isBroken({ problem }: CatalogDocument): boolean {
  return problem?.code === 'yaml-syntax';
}

function readablePart(document: CatalogDocument): CatalogFile {
  const { name } = document;
  const reach = ({ problem }: CatalogDocument): number => problem?.start ?? Infinity;
  let budget = MAX_CHARACTERS;
  let best = document;
  for (let mistakes = 0; mistakes < MAX_MISTAKES && isBroken(best); mistakes++) {
    const { text } = best;
    for (const suspect of suspects(text, reach(best))) {
      if ((budget -= text.length) < 0) break;
      const attempt = readDocument({ name, text: blanked(text, suspect) });
      if (reach(attempt) > reach(best)) best = attempt;
      if (!attempt.problem) break;
    }
    if (best.text === text) break;
  }
  if (!isBroken(best)) return { name, text: best.text };
  return { name, text: blanked(best.text, { start: lineAt(best.text, reach(best)).start, end: best.text.length }) };
}

/** The nearest first. A key goes only with all that is under it, which would otherwise pass to the key above. */
function* suspects(text: string, offset: number): Generator<Span> {
  let line = lineAt(text, offset);
  for (let seen = 0; seen <= LINES_BACK; line = lineAt(text, line.start - 1)) {
    const written = text.slice(line.start, line.end);
    if (!isEmpty(written)) {
      seen++;
      const key = KEY.exec(written)?.[0];
      if (key && !isEmpty(written.slice(key.length))) yield { start: line.start + key.length, end: line.end };
      // An earlier key may be a parent, whose going would hide the mistake with much else.
      if (!key || seen === 1) yield { start: line.start, end: endOfBlock(text, line) };
    }
    if (line.start === 0) return;
  }
}

function endOfBlock(text: string, first: Span): number {
  const depth = text.slice(first.start, first.end).search(/[^ ]/);
  if (text.charAt(first.start + depth) === '\t') return first.end;
  let last = first;
  while (last.end < text.length) {
    const next = lineAt(text, last.end + 1);
    const written = text.slice(next.start, next.end);
    if (!isEmpty(written) && written.search(/\S/) <= depth) break;
    last = next;
  }
  return last.end;
}

function isEmpty(line: string): boolean {
  return /^\s*(?:#|$)/.test(line);
}
