import { isUtf8 } from 'node:buffer';

/** Windows-1252's bytes 0x80 to 0x9f. Node 20's `TextDecoder` reads them as Latin-1's control characters. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** A text file's characters, less its BOM: UTF-8, or what Windows programs save (UTF-16, Windows-1252). */
export function decodeText(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  if (encoding !== 'windows-1252') return new TextDecoder(encoding).decode(bytes);
  return bytes.toString('latin1').replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
}

/** A text in the encoding of `model`, with its BOM. Undefined where that encoding can't hold the text. */
export function encodeLike(model: Buffer, text: string): Buffer | undefined {
  const encoding = encodingOf(model);
  const marked = /^(?:efbbbf|fffe|feff)/.test(model.toString('hex', 0, 3)) ? `\uFEFF${text}` : text;
  if (encoding === 'utf-8') return Buffer.from(marked);
  if (encoding === 'utf-16le') return Buffer.from(marked, 'utf16le');
  if (encoding === 'utf-16be') return Buffer.from(marked, 'utf16le').swap16();
  const narrowed = text.replace(/[\u0100-\uffff]/g, (wide) => String.fromCharCode(0x80 + WINDOWS_1252.indexOf(wide)));
  const bytes = Buffer.from(narrowed, 'latin1');
  return decodeText(bytes) === text ? bytes : undefined;
}

function encodingOf(bytes: Buffer): 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252' {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}
