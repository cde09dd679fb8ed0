import type { ReportedDiagnostic } from '../protocol/jobs';
import type { Span } from '../sql/filter';
import { CODES, type Code, type Severity } from './codes';
import type { Catalog } from './model';
import type { Entry, Place } from './tree';
import type { CatalogDocument } from './yaml-tree';

export interface Diagnostic extends Place {
  severity: Severity;
  code: Code;
  message: string;
  related?: RelatedPlace[];
  scope: Scope;
  facts?: Facts;
}

/** What a check knew that a quick fix needs. Only what costs nothing to keep: the rest is worked out when asked for. */
export interface Facts {
  /** The name at fault. */
  name?: string;
  /** The names that would be right. */
  choices?: readonly string[];
  /** The name that the source has given it since. */
  renamedTo?: string;
  /** New fields that may be it under another name. */
  successors?: string[];
  /** Where the mistake is in its scalar's text, when it is only a part of it. */
  span?: Span;
  /** The setting that would mend it. */
  setting?: 'schema' | 'table' | 'fields';
}

export interface RelatedPlace extends Place {
  message: string;
}

/** What an error blocks. An empty scope blocks everything, and a `source` with no `objects` all of that source. */
export interface Scope {
  source?: string;
  /** With no `objects`, all of that replication. */
  replication?: string;
  /** Blocks nothing by itself: each table that uses the warehouse gets an error of its own. */
  warehouse?: string;
  /** Blocks nothing by itself: each workspace that uses the template gets an error of its own. */
  template?: string;
  workspace?: string;
  batch?: string;
  /** The name of each `CatalogObject` or `ReplicatedTable` affected. */
  objects?: string[];
  connection?: string;
  parameter?: string;
}

/** The source objects in a scope. A replicated table can have the same name as one, and is another thing. */
export function sourceObjectsIn({ replication, objects }: Scope): string[] {
  return replication === undefined ? (objects ?? []) : [];
}

export function diagnostic(code: Code, { file, start, end }: Place, message: string, scope: Scope): Diagnostic {
  return { file, start, end, severity: CODES[code].severity, code, message, scope };
}

export function relatedPlace({ file, start, end }: Place, message: string): RelatedPlace {
  return { file, start, end, message };
}

/** Whether a diagnostic starts in an entry's key or value. */
export function isWithin({ file, start }: Diagnostic, entry: Entry | undefined): boolean {
  return entry?.key.file === file && start >= entry.key.start && start <= Math.max(entry.value.end, entry.key.end);
}

export function reportDiagnostic(catalog: Catalog, found: Diagnostic): ReportedDiagnostic {
  const { file, severity, code, message } = found;
  return { file, ...positionOf(catalog, found), severity, code, message };
}

/** Both are counted from 1. */
export function positionOf(catalog: Catalog, { file, start }: Place): { line: number; column: number } {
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
