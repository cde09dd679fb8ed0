import type { SourceKind } from '../../db/common/metadata';
import { connectorOf } from '../../db/registry';
import { TARGET_DIALECT, type Dialect, type Filter } from '../../sql/filter';
import { parseFilter, parseInAnyDialect } from '../../sql/parse-filter';

const MAX_CACHED_CHARACTERS = 8_000_000;

export const TARGET_KIND: SourceKind = 'postgres';

const filters = new Map<SourceKind | undefined, Map<string, Filter>>();
let cachedCharacters = 0;

export function dialectOf(kind: SourceKind | undefined): Dialect {
  return kind === undefined ? TARGET_DIALECT : connectorOf({ kind }).dialect;
}

/** A condition that the target evaluates. */
export function targetCondition(text: string): Filter {
  return cachedFilter(text, TARGET_KIND);
}

export function anyFilterWasRead(): boolean {
  return filters.size > 0;
}

/** Outlives one analysis, so that an edit costs the parsing of one filter and not of all. */
export function cachedFilter(text: string, kind?: SourceKind): Filter {
  let filter = filters.get(kind)?.get(text);
  if (!filter) {
    cachedCharacters += text.length;
    if (cachedCharacters > MAX_CACHED_CHARACTERS) {
      filters.clear();
      cachedCharacters = text.length;
    }
    filter = kind ? parseFilter(text, dialectOf(kind)) : parseInAnyDialect(text);
    filters.set(kind, (filters.get(kind) ?? new Map<string, Filter>()).set(text, filter));
  }
  return filter;
}
