import type { Filter } from './filter';
import type { Token } from './token-patterns';
import { tokenizeIn, withoutComments } from './tokens';

type Expression = Pick<Filter, 'dialect' | 'text'>;

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

/** What may stand before a bracket: keywords, types, and functions whose result follows from their arguments. */
const STEADY = words(`and or not in is between like ilike any all some array row case when then else from as to
  cast char varchar numeric decimal timestamp timestamptz coalesce nullif greatest least if ifnull isnull
  lower upper length char_length trim ltrim rtrim btrim left right substr substring position strpos replace concat
  split_part starts_with md5 abs mod round floor ceil ceiling sign extract date_part date_trunc date year month day
  json_extract json_unquote json_value concat_ws substring_index octet_length lcase ucase crc32 sha1 sha2 hour minute`);
const OUTSIDE = /^(select|table|user|(session|system)_user|current_\w+|localtime(stamp)?|utc_\w+|x(min|max)|ctid|@.*)$/;
export const RELATIVE_TIME = /(?<![a-z_])(now|today|tomorrow|yesterday)(?![a-z_])/;

/** Whether a row that has not changed is sure to get the same answer again. In doubt it is not. */
export function dependsOnRowAlone({ dialect, text }: Expression): boolean {
  const tokens = withoutComments(tokenizeIn(dialect, text));
  return tokens.every(({ kind, text: written }, at) => {
    const word = written.toLowerCase();
    if (kind === 'string') return !RELATIVE_TIME.test(word);
    return isCall(tokens, at) ? STEADY.has(word) && tokens[at - 1]?.text !== '.' : !OUTSIDE.test(word);
  });
}

/** The names before a bracket, in lower case. A database can have functions of its own under the common ones. */
export function namesCalled({ dialect, text }: Expression): string[] {
  const tokens = withoutComments(tokenizeIn(dialect, text));
  return tokens.filter((_, at) => isCall(tokens, at)).map((token) => token.text.toLowerCase());
}

function isCall(tokens: Token[], at: number): boolean {
  const kind = tokens[at]?.kind;
  return (kind === 'word' || kind === 'quotedName') && tokens[at + 1]?.text === '(';
}
