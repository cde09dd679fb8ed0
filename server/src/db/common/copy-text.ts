import { text } from 'node:stream/consumers';
import type { Value } from './session';

const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const WRITTEN: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' };

/** The rows of a small read in COPY's text format. */
export async function readCopyText(data: AsyncIterable<Buffer>): Promise<Value[][]> {
  const lines = (await text(data)).split('\n').slice(0, -1);
  return lines.map((line) => line.split('\t').map(readValue));
}

/** One row in COPY's text format, with its line end. */
export function copyLine(values: readonly Value[]): string {
  return `${values.map(copyValue).join('\t')}\n`;
}

export function copyValue(value: Value): string {
  return value === null ? '\\N' : value.replace(/[\\\t\n\r]/g, (character) => WRITTEN[character] ?? character);
}

export function readValue(written: string): Value {
  if (!written.includes('\\')) return written;
  return written === '\\N' ? null : written.replace(/\\(.)/gs, (_, letter: string) => ESCAPES[letter] ?? letter);
}

/** The same bytes, in chunks that end where rows do. */
export async function* wholeRows(data: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let begun: Buffer[] = [];
  for await (const chunk of data) {
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) {
      yield Buffer.concat([...begun, chunk.subarray(0, end)]);
      begun = [];
    }
    begun.push(chunk.subarray(end));
  }
}

/** Lets `change` alter each row's values, which it gets as COPY writes them. */
export async function* changeRows(
  data: AsyncIterable<Buffer>,
  change: (written: string[]) => void,
): AsyncGenerator<Buffer> {
  for await (const rows of wholeRows(data)) {
    let changed = '';
    for (const line of rows.toString('utf8', 0, rows.length - 1).split('\n')) {
      const written = line.split('\t');
      change(written);
      changed += `${written.join('\t')}\n`;
    }
    yield Buffer.from(changed);
  }
}
