const HEADER_BYTES = 5;
const COPY_DATA = 'd'.charCodeAt(0);
/** CopyOutResponse, and what a server may send at any time: a notice, a changed setting, a notification. */
const PASSED_OVER = new Set(Buffer.from('HNSA'));

export interface Unwrapped {
  data: Buffer;
  /** Once the rows have ended, well or badly: the bytes from the message that says so. */
  rest?: Buffer;
}

/**
 * Takes the rows of a COPY out of the protocol's messages, one for each row. It moves them together within the chunk
 * that they came in, since an object for each row would cost more than all else that a load does in this process.
 */
export class CopyFrames {
  private bytesLeft = 0;
  private isData = false;
  /** The start of a header that the last chunk cut. */
  private cut: Buffer | undefined;

  /** Overwrites `chunk`. */
  unwrap(chunk: Buffer): Unwrapped {
    const bytes = this.cut ? Buffer.concat([this.cut, chunk]) : chunk;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let { bytesLeft, isData } = this;
    let [at, kept] = [0, 0];
    for (;;) {
      const end = Math.min(at + bytesLeft, bytes.length);
      if (isData) {
        if (kept < at) bytes.copyWithin(kept, at, end);
        kept += end - at;
      }
      bytesLeft -= end - at;
      at = end;
      if (at + HEADER_BYTES > bytes.length) break;
      const type = view.getUint8(at);
      isData = type === COPY_DATA;
      if (!isData && !PASSED_OVER.has(type)) return { data: bytes.subarray(0, kept), rest: bytes.subarray(at) };
      // The length counts itself, but not the type.
      bytesLeft = Math.max(view.getUint32(at + 1) - 4, 0);
      at += HEADER_BYTES;
    }
    this.bytesLeft = bytesLeft;
    this.isData = isData;
    this.cut = at < bytes.length ? bytes.subarray(at) : undefined;
    return { data: bytes.subarray(0, kept) };
  }
}
