/** The fields that a MySQL or SQLite condition names. A name in doubt is left out, so that valid SQL is never marked. */
import type { FieldReference, LooseDialect } from './filter';
import { plainWord } from './loose-grammar';
import type { Token } from './token-patterns';
import { isToken } from './tokens';

/** What the grammars take for a column, though no table need have it. */
const BUILT_IN: Record<LooseDialect, RegExp> = {
  mysql:
    /^(?:current_(?:date|time|timestamp|user|role)|utc_(?:date|time|timestamp)|localtime(?:stamp)?|unknown|_rowid|binary|interval|distinct|not|null)$/i,
  sqlite: /^(?:current_(?:date|time|timestamp)|rowid|oid|_rowid_|true|false|distinct|not|null)$/i,
};
/** Functions whose first argument is a keyword, and those whose second one is. */
const KEYWORD_FIRST = ['timestampdiff', 'timestampadd', 'get_format', 'extract'];
const KEYWORD_SECOND = ['convert'];
const BEFORE_NO_FIELD = ['collate', 'using', 'as', 'in', '@'];

/** `columns` are the words that the grammar took for columns; without them only quoted names count. */
export function looseFields(dialect: LooseDialect, code: Token[], columns?: Set<string>): FieldReference[] {
  const fields: FieldReference[] = [];
  const brackets: { call?: Token; inSubquery: boolean }[] = [];
  for (const [index, token] of code.entries()) {
    const [before, after, bracket] = [code[index - 1], code[index + 1], brackets.at(-1)];
    if (isToken(token, '(')) {
      brackets.push({ call: before, inSubquery: bracket?.inSubquery || isToken(after, 'select', 'with', 'table') });
    } else if (isToken(token, ')')) brackets.pop();
    const quoted = token.kind === 'quotedName';
    if (!quoted && !(token.kind === 'word' && columns?.has(plainWord(token.text)))) continue;
    if (bracket?.inSubquery || isToken(after, '(', '.') || after?.kind === 'string') continue;
    if (isToken(before, ...BEFORE_NO_FIELD) && !isToken(bracket?.call, 'position')) continue;
    if (isToken(bracket?.call, ...(isToken(before, '(') ? KEYWORD_FIRST : KEYWORD_SECOND))) continue;
    const name = quoted ? unquoted(token.text) : token.text;
    if (!BUILT_IN[dialect].test(name)) fields.push({ name, quoted, anyCase: true, start: token.start, end: token.end });
  }
  return fields;
}

function unquoted(text: string): string {
  const quote = text.charAt(0);
  return quote === '[' ? text.slice(1, -1) : text.slice(1, -1).replaceAll(quote + quote, quote);
}
