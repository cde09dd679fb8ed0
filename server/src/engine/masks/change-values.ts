import { isAscii } from 'node:buffer';
import { readValue, wholeRows } from '../../db/common/copy-text';
import { CopyBuffer } from '../../db/common/copy-buffer';
import type { Value } from '../../db/common/session';

export type Change = (value: string) => Value;

/** Changes the values of some fields, by their index, in COPY's text. NULL stays, and other fields pass as bytes. */
export async function* changeValues(
  data: AsyncIterable<Buffer>,
  changes: (Change | undefined)[],
): AsyncGenerator<Buffer> {
  for await (const rows of wholeRows(data)) yield changed(rows, changes);
}

function changed(rows: Buffer, changes: (Change | undefined)[]): Buffer {
  const fields = changes.findLastIndex(Boolean) + 1;
  // One character for each byte, so that places in the two agree.
  const text = rows.toString('latin1');
  const isText = isAscii(rows);
  const out = new CopyBuffer(2 * rows.length);
  let copied = 0;
  let tab = text.indexOf('\t');
  for (let start = 0; start < text.length;) {
    const rowEnd = text.indexOf('\n', start);
    for (let field = 0; field < fields; field++) {
      if (start > rowEnd) throw new Error('A row has too few fields.');
      if (tab >= 0 && tab < start) tab = text.indexOf('\t', start);
      const end = tab < 0 || tab > rowEnd ? rowEnd : tab;
      const change = changes[field];
      const real = change ? readValue(isText ? text.slice(start, end) : rows.toString('utf8', start, end)) : null;
      if (change && real !== null) {
        const value = change(real);
        out.putPlain(rows, copied, start);
        if (value === null) out.putNull();
        else out.putValue(value);
        copied = end;
      }
      start = end + 1;
    }
    start = rowEnd + 1;
  }
  out.putPlain(rows, copied, rows.length);
  return out.since(0);
}
