import { SaxesParser } from 'saxes';
import { count, damaged, pastLimit } from './archive';

/** Of a text, a tag or a row, each of which is held whole. */
export const MAX_CHARACTERS = 8_000_000;
const MAX_DEPTH = 64;

export type Attributes = Record<string, string | undefined>;

/** Elements are named without their prefix, which differs from one program to another. */
export interface XmlHandlers {
  open?(name: string, attributes: Attributes, parent: string | undefined): void;
  text?(text: string, element: string | undefined, parent: string | undefined): void;
  close?(name: string): void;
}

/** Parses one part of a workbook, within limits. It expands no entities of a document's own. */
export class XmlReader {
  private readonly parser = new SaxesParser();
  private readonly path: string[] = [];
  private sinceLastTag = 0;

  constructor(
    private readonly file: string,
    part: string,
    { open, text, close }: XmlHandlers,
  ) {
    const { parser, path } = this;
    // The parser's own message could quote a value.
    parser.on('error', () => {
      throw damaged(file, `${part} is not well-formed XML`);
    });
    parser.on('opentag', (tag) => {
      const name = tag.name.slice(tag.name.indexOf(':') + 1);
      this.sinceLastTag = 0;
      open?.(name, tag.attributes, path.at(-1));
      if (path.push(name) > MAX_DEPTH) throw pastLimit(file, `has XML nested more than ${MAX_DEPTH} deep`);
    });
    parser.on('closetag', () => {
      const name = path.pop() ?? '';
      close?.(name);
    });
    const onText = (content: string): void => text?.(content, path.at(-1), path.at(-2));
    parser.on('text', onText);
    parser.on('cdata', onText);
  }

  write(piece: string): void {
    this.sinceLastTag += piece.length;
    if (this.sinceLastTag > MAX_CHARACTERS) throw tooLong(this.file);
    this.parser.write(piece);
  }

  end(): void {
    this.parser.close();
  }

  async readAll(pieces: AsyncIterable<string>, signal?: AbortSignal): Promise<void> {
    for await (const piece of pieces) {
      signal?.throwIfAborted();
      this.write(piece);
    }
    this.end();
  }
}

export function tooLong(file: string): Error {
  return pastLimit(file, `has a text or a row of more than ${count(MAX_CHARACTERS)} characters`);
}

/** Whether this is part of a string, plain or rich. A phonetic reading is not. */
export function isStringText(element: string | undefined, parent: string | undefined): boolean {
  return element === 't' && parent !== 'rPh';
}

/** A character that XML can't hold is written as `_x000D_`. */
export function unescaped(text: string): string {
  if (!text.includes('_x')) return text;
  return text.replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

export function isTrue(attribute: string | undefined): boolean {
  return attribute === '1' || attribute === 'true';
}
