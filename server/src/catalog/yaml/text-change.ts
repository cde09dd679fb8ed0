/** The one stretch in which two texts differ. `start` and `end` are offsets into the older text. */
export interface TextChange {
  start: number;
  end: number;
  /** How much longer the newer text is. */
  growth: number;
}

/** Comparing slices is far quicker than comparing characters. */
const STRIDES = [4096, 64, 1];

export function changeBetween(older: string, newer: string): TextChange {
  const shorter = Math.min(older.length, newer.length);
  const start = sharedLength(shorter, (from, to) => older.slice(from, to) === newer.slice(from, to));
  const tail = sharedLength(
    shorter - start,
    (from, to) =>
      older.slice(older.length - to, older.length - from) === newer.slice(newer.length - to, newer.length - from),
  );
  return { start, end: older.length - tail, growth: newer.length - older.length };
}

function sharedLength(most: number, agree: (from: number, to: number) => boolean): number {
  let length = 0;
  for (const stride of STRIDES) {
    while (length + stride <= most && agree(length, length + stride)) length += stride;
  }
  return length;
}
