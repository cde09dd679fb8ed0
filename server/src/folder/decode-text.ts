import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { Failure } from '../protocol/failure';

/** A text file's characters: UTF-8, or what its byte order mark says. */
export function decodeText(bytes: Buffer, file: string): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Failure(`${file} is not ${encoding} text. Save it with the encoding UTF-8.`, { cause });
  }
}

/** A text in the encoding of `model`, with its byte order mark. */
export function encodeLike(model: Buffer, text: string): Buffer {
  const encoding = getBOMEncoding(model);
  if (!encoding) return Buffer.from(text);
  const bytes = Buffer.from(`\uFEFF${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
