import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { Failure } from '../../../../protocol/failure';

const NOT_TEXT = ['PK\x03\x04', '\xd0\xcf\x11\xe0', '\xff\xfe\0\0', '\0\0\xfe\xff'];

/** Bytes that the encoding does not have. `explainUndecodable` words it for the user. */
export class Undecodable extends Failure {}

/** As the Encoding Standard has it, a byte order mark outranks the label. */
export async function encodingOf(file: string, bytes: AsyncIterable<Buffer>, label = 'utf-8'): Promise<string> {
  let head: Buffer = Buffer.alloc(0);
  for await (head of bytes) break;
  if (NOT_TEXT.includes(head.toString('latin1', 0, 4))) {
    throw new Failure(`${file} is a workbook, an archive or UTF-32 text. Save it as CSV in UTF-8.`);
  }
  return getBOMEncoding(head) ?? normalizeEncoding(label) ?? label;
}

/** The text, less its byte order mark. */
export async function* textOf(bytes: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const decode = (chunk?: Buffer): string => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch (cause) {
      throw new Undecodable(`The file is not ${encoding} text. Set the option "encoding".`, { cause });
    }
  };
  for await (const chunk of bytes) yield decode(chunk);
  yield decode();
}

/** Undefined where the bytes are no text in that encoding. */
export function readAs(bytes: Buffer, encoding: string): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
