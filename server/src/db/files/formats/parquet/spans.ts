/** Binary values as places in their page, since an array for each would take many times their size. */
import type { DataReader } from 'hyparquet';
import { Damage } from './footer';

export interface Span {
  bytes: Buffer;
  start: number;
  end: number;
}

export interface Spans {
  length: number;
  span(index: number): Span;
}

export function spanOf({ buffer, byteOffset, length }: Uint8Array): Span {
  return { bytes: Buffer.from(buffer, byteOffset, length), start: 0, end: length };
}

export function viewOf({ bytes, start, end }: Span): Buffer {
  return bytes.subarray(start, end);
}

export function spansOf(values: Uint8Array[]): Spans {
  return { length: values.length, span: (index) => spanOf(values[index] as Uint8Array) };
}

/** Values of one `width`, or else each after its length. */
export function plainSpans({ view, offset }: DataReader, count: number, width?: number): Spans {
  const bytes = Buffer.from(view.buffer, view.byteOffset, view.byteLength);
  const gap = width === undefined ? 4 : 0;
  const bounds = new Uint32Array(count + 1);
  bounds[0] = offset;
  for (let index = 1; index <= count; index++) {
    offset += width ?? gap + view.getUint32(offset, true);
    if (offset > bytes.length) throw new Damage('a page ends before its values do');
    bounds[index] = offset;
  }
  return {
    length: count,
    span: (index) => ({ bytes, start: (bounds[index] as number) + gap, end: bounds[index + 1] as number }),
  };
}
