/** Checks JSON and finds its values without building them, so that a number is never anything but its digits. */
export const MAX_DEPTH = 200;

export type Kind = 'null' | 'boolean' | 'integer' | 'fraction' | 'string' | 'nested';

export interface Member {
  key: string;
  kind: Kind;
  /** A string's content, or any other value as it is written. */
  text: string;
  /** A string as it is written, where that has escapes. */
  escaped: string | undefined;
  /** Why PostgreSQL can't hold the value, to complete "... is not". */
  flaw: string | undefined;
}

export class NotJson extends Error {}
export class TooDeep extends Error {}

export const STORABLE_TEXT = 'text that PostgreSQL can hold: Unicode with no NUL character';
export const DISTINCT_KEYS = 'an object in which no key is repeated';
const STORABLE_NUMBER = "a number within the range of PostgreSQL's numeric";

const [TAB, LF, CR, SPACE, QUOTE, PLUS, COMMA, MINUS, POINT] = [9, 10, 13, 32, 34, 43, 44, 45, 46];
const [ZERO, NINE, COLON, BACKSLASH] = [48, 57, 58, 92];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125];
const [MAX_WHOLE_DIGITS, MAX_FRACTION_DIGITS] = [131_072, 16_383];
/** What stands for the end of the text. */
const END = -1;

/** Each matches where the scanner stops. None quotes a value, which may be a masked field's. */
const USUAL_FAULTS = [
  { pattern: /(?:NaN|-?Infinity)\b/y, cause: 'where a number that is not finite has to be null' },
  { pattern: /(?<=,\s{0,100})[}\]]|,\s*$/y, cause: 'where a comma has nothing after it' },
  { pattern: /(?<=\}\r)\{/y, cause: 'where a line ends in CR alone, and needs LF' },
  { pattern: /\/[/*]|#/y, cause: 'where a comment begins, which JSON does not have' },
];

export function isStorable(text: string): boolean {
  return !/[\0\p{Surrogate}]/u.test(text);
}

/** Its methods throw `NotJson` or `TooDeep`. */
export class Scanner {
  private text = '';
  private at = 0;
  private flaw: string | undefined;
  /** The content of the last string, if it had escapes. */
  private unescaped: string | undefined;
  /** The keys of the last record that had no escapes. The next one mostly repeats them. */
  private readonly keys: string[] = [];

  /** Undefined for a value that is not an object. */
  members(text: string): Member[] | undefined {
    this.text = text;
    this.at = 0;
    if (this.peek() !== OPEN_OBJECT) {
      this.flawOf(text);
      return undefined;
    }
    const members: Member[] = [];
    if (this.open(CLOSE_OBJECT)) {
      do members.push(this.member(members.length));
      while (this.more(CLOSE_OBJECT));
    }
    if (this.peek() !== END) this.fail();
    return members;
  }

  /** Why `jsonb` can't hold this value, if it can't. */
  flawOf(text: string): string | undefined {
    this.text = text;
    this.at = 0;
    this.flaw = undefined;
    this.value(0);
    if (this.peek() !== END) this.fail();
    return this.flaw;
  }

  private member(position: number): Member {
    const key = this.knownKey(position);
    this.flaw = undefined;
    this.peek();
    const start = this.at;
    const kind = this.value(1);
    const { text, at, flaw, unescaped } = this;
    if (kind !== 'string') return { key, kind, text: text.slice(start, at), escaped: undefined, flaw };
    if (unescaped === undefined) return { key, kind, text: text.slice(start + 1, at - 1), escaped: undefined, flaw };
    return { key, kind, text: unescaped, escaped: text.slice(start, at), flaw };
  }

  private knownKey(position: number): string {
    const known = this.keys[position];
    if (known !== undefined && this.peek() === QUOTE) {
      const { text } = this;
      const start = this.at + 1;
      let same = 0;
      while (same < known.length && text.charCodeAt(start + same) === known.charCodeAt(same)) same++;
      if (same === known.length && text.charCodeAt(start + same) === QUOTE) {
        this.at = start + same + 1;
        this.colon();
        return known;
      }
    }
    const key = this.key();
    if (this.unescaped === undefined) this.keys[position] = key;
    return key;
  }

  private key(): string {
    if (this.peek() !== QUOTE) this.fail();
    const start = this.at;
    this.string();
    const key = this.unescaped ?? this.text.slice(start + 1, this.at - 1);
    this.colon();
    return key;
  }

  private colon(): void {
    if (this.peek() !== COLON) this.fail();
    this.at++;
  }

  private value(depth: number): Kind {
    const code = this.peek();
    if (code === QUOTE) return this.string();
    if (code === MINUS || (code >= ZERO && code <= NINE)) return this.number();
    if (code === OPEN_OBJECT || code === OPEN_ARRAY) return this.nested(code, depth + 1);
    if (this.word('null')) return 'null';
    return this.word('true') || this.word('false') ? 'boolean' : this.fail();
  }

  private nested(code: number, depth: number): Kind {
    if (depth > MAX_DEPTH) throw new TooDeep();
    const close = code === OPEN_ARRAY ? CLOSE_ARRAY : CLOSE_OBJECT;
    if (!this.open(close)) return 'nested';
    const keys = code === OPEN_OBJECT ? new Set<string>() : undefined;
    do {
      // `jsonb` would keep only the last value of a key.
      if (keys && keys.size === keys.add(this.key()).size) this.flaw = DISTINCT_KEYS;
      this.value(depth);
    } while (this.more(close));
    return 'nested';
  }

  /** False for an empty object or array. */
  private open(close: number): boolean {
    this.at++;
    if (this.peek() !== close) return true;
    this.at++;
    return false;
  }

  private more(close: number): boolean {
    const code = this.peek();
    if (code !== COMMA && code !== close) this.fail();
    this.at++;
    return code === COMMA;
  }

  private string(): Kind {
    const { text, at: start } = this;
    let at = start + 1;
    let escapes = false;
    for (let code = text.charCodeAt(at); code !== QUOTE; code = text.charCodeAt(++at)) {
      if (code === BACKSLASH) {
        escapes = true;
        at++;
      } else if (!(code >= SPACE)) this.fail(at);
    }
    this.at = at + 1;
    this.unescaped = escapes ? this.unescape(start) : undefined;
    return 'string';
  }

  private unescape(start: number): string {
    try {
      const content = JSON.parse(this.text.slice(start, this.at)) as string;
      if (!isStorable(content)) this.flaw = STORABLE_TEXT;
      return content;
    } catch {
      return this.fail(start);
    }
  }

  private number(): Kind {
    if (this.code() === MINUS) this.at++;
    const leadingZero = this.code() === ZERO;
    const whole = this.digits();
    if (leadingZero && whole > 1) this.fail(this.at - whole);
    let fraction = 0;
    if (this.code() === POINT) {
      this.at++;
      fraction = this.digits();
    }
    const exponent = this.exponent();
    const shift = exponent ?? 0;
    if (whole + shift > MAX_WHOLE_DIGITS || fraction - shift > MAX_FRACTION_DIGITS) this.flaw = STORABLE_NUMBER;
    return fraction === 0 && exponent === undefined ? 'integer' : 'fraction';
  }

  private exponent(): number | undefined {
    const letter = this.text[this.at];
    if (letter !== 'e' && letter !== 'E') return undefined;
    const start = ++this.at;
    if (this.code() === PLUS || this.code() === MINUS) this.at++;
    this.digits();
    return Number(this.text.slice(start, this.at));
  }

  private digits(): number {
    const start = this.at;
    for (let code = this.code(); code >= ZERO && code <= NINE; code = this.code()) this.at++;
    return this.at - start || this.fail();
  }

  private word(word: string): boolean {
    if (!this.text.startsWith(word, this.at)) return false;
    this.at += word.length;
    return true;
  }

  private code(): number {
    return this.at < this.text.length ? this.text.charCodeAt(this.at) : END;
  }

  /** The next character that is not white space. */
  private peek(): number {
    for (; ; this.at++) {
      const code = this.code();
      if (code > SPACE || (code !== SPACE && code !== TAB && code !== CR && code !== LF)) return code;
    }
  }

  private fail(at = this.at): never {
    if (at >= this.text.length) throw new NotJson('it ends too early');
    const cause = USUAL_FAULTS.find(({ pattern }) => {
      pattern.lastIndex = at;
      return pattern.test(this.text);
    })?.cause;
    throw new NotJson(`see character ${at + 1}${cause ? `, ${cause}` : ''}`);
  }
}
