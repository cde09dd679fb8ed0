import type { Filter } from '../sql/filter';
import { parseFilter } from '../sql/parse-filter';

const MAX_CACHED_CHARACTERS = 8_000_000;

const filters = new Map<string, Filter>();
let cachedCharacters = 0;

/** Outlives one analysis, so that an edit costs the parsing of one filter and not of all. */
export function cachedFilter(text: string): Filter {
  let filter = filters.get(text);
  if (!filter) {
    cachedCharacters += text.length;
    if (cachedCharacters > MAX_CACHED_CHARACTERS) {
      filters.clear();
      cachedCharacters = text.length;
    }
    filter = parseFilter(text, 'postgres');
    filters.set(text, filter);
  }
  return filter;
}
