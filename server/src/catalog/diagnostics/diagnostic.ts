import type { Span } from '../../sql/filter';
import { CODES, type Code, type Severity } from './codes';

/** Offsets into a file's text, in UTF-16 code units; `end` is exclusive. */
export interface Place {
  file: string;
  start: number;
  end: number;
}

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
  /** The masks that would fix it, by `table.field`. */
  masks?: Record<string, string>;
  /** The setting that would fix it. */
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
  /** Blocks no run, since a run that can't be told of is better than none. */
  notification?: string;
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
