import { isAscii, isUtf8 } from 'node:buffer';
import { Failure } from '../../protocol/failure';
import { countLineEnds } from './scanner';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';
type Bytes = () => AsyncIterable<Buffer>;

/** Node 20's decoder takes Windows-1252 for Latin-1, which has no letters in this range. */
const WINDOWS_80_TO_9F = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';
const HIGH_BYTES = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
/** Stands for a byte that is not UTF-8. Being half of a pair, it is in no valid text. */
const UNDECODABLE = '\udc00';
const UNSTORABLE = /[\0\p{Surrogate}]/u;

/** Whether the text holds a NUL, or bytes that its encoding does not have. */
export function isUnstorable(text: string): boolean {
  return UNSTORABLE.test(text);
}

/** Judges by all the bytes, since the first accent may come late. */
export async function detectEncoding(file: string, bytes: Bytes, option: string | undefined): Promise<Encoding> {
  let head: Buffer = Buffer.alloc(0);
  for await (const chunk of bytes()) {
    head = chunk;
    break;
  }
  const start = head.toString('latin1', 0, 4);
  if (['PK\x03\x04', '\xd0\xcf\x11\xe0', '\xff\xfe\0\0', '\0\0\xfe\xff'].includes(start)) {
    throw new Failure(`${file} is a workbook, an archive or UTF-32 text. Save it as CSV in UTF-8.`);
  }
  if (option === 'utf-16') return utf16Order(head) ?? 'utf-16le';
  if (option !== undefined) return option as Encoding;
  return utf16Order(head) ?? (start.startsWith('\xef\xbb\xbf') ? 'utf-8' : eightBitEncoding(file, bytes));
}

function utf16Order(head: Buffer): Encoding | undefined {
  if (head[0] === 0xff && head[1] === 0xfe) return 'utf-16le';
  if (head[0] === 0xfe && head[1] === 0xff) return 'utf-16be';
  const sample = head.subarray(0, 4096);
  const zeros = (parity: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.abs(even - odd) < Math.max(2, sample.length / 16)) return undefined;
  return odd > even ? 'utf-16le' : 'utf-16be';
}

async function eightBitEncoding(file: string, bytes: Bytes): Promise<Encoding> {
  let [valid, invalid] = [false, false];
  for await (const chunk of wholeCharacters(bytes(), 'utf-8')) {
    if (isAscii(chunk)) continue;
    const whole = isUtf8(chunk);
    invalid ||= !whole;
    valid ||= whole || /[^\0-\x7f\udc00]/u.test(decode(chunk, 'utf-8'));
  }
  if (!valid || !invalid) return invalid ? 'windows-1252' : 'utf-8';
  throw new Failure(
    `${file}, line ${await firstUndecodableLine(bytes)}: a byte is not UTF-8, though other text in the file is. ` +
      'Set the option "encoding" to utf-8, which rejects such rows, or to windows-1252.',
  );
}

async function firstUndecodableLine(bytes: Bytes): Promise<number> {
  let [line, afterCr] = [1, false];
  for await (const text of textOf(bytes(), 'utf-8')) {
    const at = text.search(/\udc00/u);
    line += countLineEnds(at < 0 ? text : text.slice(0, at)) - (afterCr && text.startsWith('\n') ? 1 : 0);
    if (at >= 0) break;
    afterCr = text.endsWith('\r');
  }
  return line;
}

/** The text, less its byte order mark. */
export async function* textOf(bytes: AsyncIterable<Buffer>, encoding: Encoding): AsyncGenerator<string> {
  let first = true;
  for await (const chunk of wholeCharacters(bytes, encoding)) {
    const text = decode(chunk, encoding);
    yield first ? text.replace(/^(?:\ufeff|ï»¿)+/, '') : text;
    first &&= text === '';
  }
}

async function* wholeCharacters(bytes: AsyncIterable<Buffer>, encoding: Encoding): AsyncGenerator<Buffer> {
  let rest: Buffer = Buffer.alloc(0);
  for await (const next of bytes) {
    const chunk = rest.length > 0 ? Buffer.concat([rest, next]) : next;
    const end = encoding === 'utf-8' ? lastUtf8Boundary(chunk) : chunk.length - (chunk.length % 2);
    rest = chunk.subarray(end);
    yield chunk.subarray(0, end);
  }
  if (rest.length > 0) yield rest;
}

function lastUtf8Boundary(chunk: Buffer): number {
  for (let at = chunk.length - 1; at >= Math.max(0, chunk.length - 3); at--) {
    if ((chunk[at] ?? 0) >= 0xc0) return at;
  }
  return chunk.length;
}

function decode(chunk: Buffer, encoding: Encoding): string {
  if (encoding === 'windows-1252') {
    return chunk
      .toString('latin1')
      .replace(/[\x80-\x9f]/g, (byte) => WINDOWS_80_TO_9F.charAt(byte.charCodeAt(0) - 0x80));
  }
  if (encoding !== 'utf-8') {
    if (chunk.length % 2 === 1) return UNDECODABLE;
    return (encoding === 'utf-16be' ? Buffer.from(chunk).swap16() : chunk).toString('utf16le');
  }
  if (isUtf8(chunk)) return chunk.toString();
  return chunk.toString('latin1').replace(HIGH_BYTES, (sequence) => {
    const character = Buffer.from(sequence, 'latin1');
    return isUtf8(character) ? character.toString() : UNDECODABLE;
  });
}
