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
  return written === '\\N' ? null : written.replace(/\\(.)/gs, (_, letter: string) => ESCAPES[letter] ?? letter);
}
