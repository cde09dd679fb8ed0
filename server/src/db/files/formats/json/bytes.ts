import { Failure } from '../../../../protocol/failure';
import { bytesOf } from '../../storage/bytes';
import type { StoredFile } from '../../storage/storage';

/** Small enough that the text of a piece is collected young. */
const PIECE = 64 * 1024;
const BYTE_ORDER_MARKS = { efbbbf: 'utf-8', fffe: 'utf-16le', feff: 'utf-16be' };

/** A file's text as UTF-8: unpacked, and with no byte order mark. */
export async function* utf8Of(file: StoredFile, signal?: AbortSignal): AsyncGenerator<Buffer> {
  try {
    for await (const chunk of asUtf8(bytesOf(file, signal))) {
      signal?.throwIfAborted();
      for (let at = 0; at < chunk.length; at += PIECE) yield chunk.subarray(at, at + PIECE);
    }
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw cause;
    throw new Failure(`${file.name} begins as UTF-16, but is damaged or cut short. Export it again.`, { cause });
  }
}

async function* asUtf8(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let head: Buffer | undefined = Buffer.alloc(0);
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (let chunk of chunks) {
    if (head) {
      head = chunk = Buffer.concat([head, chunk]);
      if (head.length < 3) continue;
      const start = head.toString('hex', 0, 3);
      const encoding = Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.startsWith(mark))?.[1];
      if (encoding === 'utf-8') chunk = chunk.subarray(3);
      else if (encoding) decoder = new TextDecoder(encoding, { fatal: true });
      head = undefined;
    }
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
  yield head ?? Buffer.from(decoder?.decode() ?? '');
}
