import type { Filter } from './filter';
import { tokenizeIn, withoutComments } from './tokens';

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

/** What may stand before a bracket: keywords, types, and functions whose result follows from their arguments. */
const STEADY = words(`and or not in is between like ilike any all some array row case when then else from as to
  cast char varchar numeric decimal timestamp timestamptz coalesce nullif greatest least if ifnull isnull
  lower upper length char_length trim ltrim rtrim btrim left right substr substring position strpos replace concat
  split_part starts_with md5 abs mod round floor ceil ceiling sign extract date_part date_trunc date year month day`);
const OUTSIDE = /^(select|table|user|(session|system)_user|current_\w+|localtime(stamp)?|utc_\w+|x(min|max)|ctid|@.*)$/;
const RELATIVE_TIME = /\b(now|today|tomorrow|yesterday)\b/;

/** Whether a row that has not changed is sure to get the same answer again. In doubt it is not. */
export function dependsOnRowAlone({ dialect, text }: Filter): boolean {
  const tokens = withoutComments(tokenizeIn(dialect, text));
  return tokens.every(({ kind, text: written }, at) => {
    const word = written.toLowerCase();
    if (kind === 'string') return !RELATIVE_TIME.test(word);
    const isCall = (kind === 'word' || kind === 'quotedName') && tokens[at + 1]?.text === '(';
    return isCall ? STEADY.has(word) && tokens[at - 1]?.text !== '.' : !OUTSIDE.test(word);
  });
}
