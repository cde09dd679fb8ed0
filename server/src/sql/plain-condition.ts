/**
 * Recognises the everyday conditions, such as `status <> 'draft' and day >= $since`, which are valid beyond doubt.
 * Starting PostgreSQL's grammar takes longer than the rest of `check`; it still judges whatever is not recognised here.
 */
import { isToken, type Token } from './tokens';

const MAX_TOKENS = 200;
const COMPARISONS = ['=', '<>', '!=', '<', '<=', '>', '>='];

/** The words that can't be a column's unquoted name. */
const KEYWORDS = new Set(
  `all analyse analyze and any array as asc asymmetric authorization binary both case cast check collate collation column
  concurrently constraint create cross current_catalog current_date current_role current_schema current_time
  current_timestamp current_user default deferrable desc distinct do else end except false fetch for foreign freeze from
  full grant group having ilike in initially inner intersect into is isnull join lateral leading left like limit localtime
  localtimestamp natural not notnull null offset on only or order outer overlaps placing primary references returning
  right select session_user similar some symmetric system_user table tablesample then to trailing true union unique user
  using variadic verbose when where window with`.split(/\s+/),
);

/** The tokens that name columns; undefined where the condition is not a plain one. */
export function plainColumns(tokens: Token[]): Token[] | undefined {
  if (tokens.length > MAX_TOKENS) return undefined;
  const reader = new Reader(tokens);
  return reader.condition() && reader.atEnd ? reader.columns : undefined;
}

class Reader {
  readonly columns: Token[] = [];
  private at = 0;

  constructor(private readonly tokens: Token[]) {}

  get atEnd(): boolean {
    return this.at === this.tokens.length;
  }

  condition(): boolean {
    do {
      this.take('not');
      if (!(this.take('(') ? this.condition() && this.take(')') : this.predicate())) return false;
    } while (this.take('and', 'or'));
    return true;
  }

  private predicate(): boolean {
    if (!this.operand()) return false;
    const operator = this.operator();
    if (operator !== '') return COMPARISONS.includes(operator) && this.operand();
    if (this.take('is')) {
      this.take('not');
      return this.take('null', 'true', 'false');
    }
    const negated = this.take('not');
    if (this.take('in')) return this.list();
    if (this.take('like', 'ilike')) return this.operand();
    if (this.take('between')) return this.operand() && this.take('and') && this.operand();
    return !negated;
  }

  private list(): boolean {
    if (!this.take('(')) return false;
    do {
      if (!this.operand()) return false;
    } while (this.take(','));
    return this.take(')');
  }

  /** The tokenizer gives each sign apart, and those that touch are one operator. */
  private operator(): string {
    let text = '';
    while (text === '' || this.tokens[this.at]?.start === this.tokens[this.at - 1]?.end) {
      if (!this.take('<', '>', '=', '!')) break;
      text += this.tokens[this.at - 1]?.text;
    }
    return text;
  }

  private operand(): boolean {
    if (this.take('true', 'false', 'null', 'current_date', 'current_timestamp')) return true;
    const token = this.tokens[this.at++];
    if (!token) return false;
    const { kind, text } = token;
    if (/^"[^"]+"$/.test(text) || (/^[a-z_]\w*$/i.test(text) && !KEYWORDS.has(text.toLowerCase()))) {
      this.columns.push(token);
      return true;
    }
    return kind === 'parameter' || /^(?:\d+(?:\.\d+)?|'(?:[^']|'')*')$/.test(text);
  }

  private take(...texts: string[]): boolean {
    const found = isToken(this.tokens[this.at], ...texts);
    if (found) this.at++;
    return found;
  }
}
