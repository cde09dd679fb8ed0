import type { SourceKind } from '../../db/common/metadata';
import type { Filter } from '../../sql/filter';
import { firstError } from '../../sql/parse-filter';
import type { Place } from '../diagnostics/diagnostic';
import { cachedFilter, dialectOf } from '../sources/filter-cache';
import type { ScalarNode } from '../yaml/tree';

/** PostgreSQL's `#>`, `#>>` and `#-`, or its XOR before a number and a comparison. */
const STARTS_AS_OPERATOR = /^\s+#(?:>|-\s*'|\s*\d+\s*[=<>!])/;

export const FILTER_CUT =
  'YAML cut this filter at `#` and took the rest for a comment. Put the whole filter in double quotes.';

/** The filter as it was meant, where what YAML took for a comment is evidently a part of it. */
export function filterCut(node: ScalarNode, kind?: SourceKind): Place | undefined {
  if (node.trailer === undefined) return undefined;
  const trailer = node.trailer.trimEnd();
  const cutInQuotes = ["'", '"'].some((quote) => node.text.split(quote).length % 2 === 0 && trailer.includes(quote));
  // Only PostgreSQL has operators with a `#`.
  const whole = (): boolean => dialectOf(kind) === 'postgres' && isValid(cachedFilter(node.text + trailer, 'postgres'));
  const cut = isValid(cachedFilter(node.text, kind))
    ? STARTS_AS_OPERATOR.test(trailer) && whole()
    : cutInQuotes || whole();
  return cut ? { file: node.file, start: node.start, end: node.end + trailer.length } : undefined;
}

function isValid(filter: Filter): boolean {
  return !firstError(filter);
}
