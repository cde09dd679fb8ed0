/** From offsets in a file to the lines and columns that people read. */
import type { ReportedDiagnostic } from '../../protocol/jobs';
import type { Diagnostic, Place } from '../diagnostics/diagnostic';
import type { Entry } from './tree';
import type { CatalogDocument } from './yaml-tree';

/** Whether a diagnostic starts in an entry's key or value. */
export function isWithin({ file, start }: Diagnostic, entry: Entry | undefined): boolean {
  return entry?.key.file === file && start >= entry.key.start && start <= Math.max(entry.value.end, entry.key.end);
}

interface Documents {
  documents: ReadonlyMap<string, CatalogDocument>;
}

export function reportDiagnostic(catalog: Documents, found: Diagnostic): ReportedDiagnostic {
  const { file, severity, code, message } = found;
  return { file, ...positionOf(catalog, found), severity, code, message };
}

/** Both are counted from 1. */
export function positionOf(catalog: Documents, { file, start }: Place): { line: number; column: number } {
  const document = catalog.documents.get(file);
  const starts = document ? lineStarts(document) : [0];
  let low = 0;
  for (let high = starts.length; high - low > 1;) {
    const middle = (low + high) >>> 1;
    if ((starts[middle] ?? 0) <= start) low = middle;
    else high = middle;
  }
  return { line: low + 1, column: Math.max(start - (starts[low] ?? 0), 0) + 1 };
}

const knownLineStarts = new WeakMap<CatalogDocument, number[]>();

function lineStarts(document: CatalogDocument): number[] {
  let starts = knownLineStarts.get(document);
  if (!starts) {
    // An editor does not show a byte order mark, so it takes up no column.
    starts = [document.text.startsWith('\uFEFF') ? 1 : 0];
    for (const match of document.text.matchAll(/\r\n?|\n/g)) starts.push(match.index + match[0].length);
    knownLineStarts.set(document, starts);
  }
  return starts;
}
