/** Takes the rows whose text cannot be delivered out of a read in COPY's text format, and rejects them. */
import { readValue, wholeRows } from './copy-text';
import type { ReadRequest, RejectedRow } from './source';

const NEWLINE = 0x0a;
const TAB = 0x09;

/** Why some text cannot be delivered, as a sentence; nothing if it can. It is asked of many rows, of one, and of a value. */
export type FlawOf = (text: Buffer) => string | undefined;

export async function* withoutUglyRows(
  data: AsyncIterable<Buffer>,
  request: ReadRequest,
  flawOf: FlawOf,
): AsyncGenerator<Buffer> {
  let number = 0;
  for await (const rows of wholeRows(data)) {
    if (flawOf(rows) === undefined) {
      for (let at = rows.indexOf(NEWLINE); at >= 0; at = rows.indexOf(NEWLINE, at + 1)) number++;
      yield rows;
      continue;
    }
    const kept: Buffer[] = [];
    for (const line of split(rows, NEWLINE).slice(0, -1)) {
      number++;
      if (flawOf(line) === undefined) kept.push(line, Buffer.of(NEWLINE));
      else request.rejects?.add(uglyRow(request, split(line, TAB), number, flawOf));
    }
    yield Buffer.concat(kept);
  }
}

function split(bytes: Buffer, separator: number): Buffer[] {
  const parts: Buffer[] = [];
  let start = 0;
  for (let end = bytes.indexOf(separator); end >= 0; end = bytes.indexOf(separator, start)) {
    parts.push(bytes.subarray(start, end));
    start = end + 1;
  }
  return [...parts, bytes.subarray(start)];
}

function uglyRow(
  { fields, files, rejects }: ReadRequest,
  written: Buffer[],
  number: number,
  flawOf: FlawOf,
): RejectedRow {
  const flaws = written.map(flawOf);
  const first = flaws.findIndex((flaw) => flaw !== undefined);
  const values = written.map((value) => readValue(value.toString()));
  const names = rejects?.key ?? [];
  const places = names.map((name) => fields.findIndex((field) => field.name === name));
  const key = places.map((place) => values[place] ?? null);
  const hasKey = places.length > 0 && !places.includes(-1);
  const byKey = hasKey
    ? `(${names.join(', ')}) = (${key.map((value) => value ?? 'NULL').join(', ')})`
    : `row ${number}`;
  const shown = fields.flatMap(({ name }, place) => (files?.withheld.includes(name) ? [] : String(written[place])));
  return {
    kind: 'ugly',
    position: (files?.positions ? values.at(-1) : undefined) ?? byKey,
    field: fields[first]?.name,
    reason: flaws[first] ?? '',
    raw: shown.join('\t'),
    values: fields.flatMap(({ name }, at) => (flaws[at] === undefined ? [[name, values[at] ?? null] as const] : [])),
    ...(hasKey && places.every((place) => flaws[place] === undefined) && { key }),
  };
}
