import type { Kind, Member } from '../json-scanner';

/** A string with no escapes, or else a short number with no exponent, or a word. */
const PLAIN_VALUE = String.raw`(?:"([^"\\\0-\x1f]*)"|(-?(?:0|[1-9]\d{0,99})(?:\.\d{1,99})?|true|false|null))`;

/** Reads flat records that have just these keys, as most of a file's do, much faster than the scanner. */
export class Shape {
  private readonly pattern: RegExp;

  constructor(private readonly keys: string[]) {
    const literal = (key: string): string => JSON.stringify(key).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
    const members = keys.map((key) => `${literal(key)}: ?${PLAIN_VALUE}`);
    this.pattern = new RegExp(String.raw`^[ \n]*\{${members.join(', ?')}\}$`);
  }

  /** Undefined for any other record. */
  members(record: string): Member[] | undefined {
    const match = this.pattern.exec(record);
    if (!match) return undefined;
    return this.keys.map((key, index) => {
      const string = match[2 * index + 1];
      const text = string ?? (match[2 * index + 2] as string);
      return { key, kind: string === undefined ? kindOf(text) : 'string', text, escaped: undefined, flaw: undefined };
    });
  }
}

function kindOf(text: string): Kind {
  const first = text[0];
  if (first === 'n') return 'null';
  if (first === 't' || first === 'f') return 'boolean';
  return text.includes('.') ? 'fraction' : 'integer';
}
