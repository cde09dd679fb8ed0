import { readValue } from '../common/copy-text';
import type { ReadRequest, RejectedRow } from '../common/source';
import type { Flaw } from './row-encoder';

/** The row as text that PostgreSQL can hold, with a sign for each NUL. */
export function legibleLine({ line }: Flaw): string {
  return line.toString().replaceAll('\0', '\u2400');
}

/** `number` counts the rows of the read from 1. */
export function uglyRow({ fields, rejects }: ReadRequest, flaw: Flaw, number: number): RejectedRow {
  const raw = legibleLine(flaw);
  const values = raw.split('\t').map(readValue);
  const names = rejects?.key ?? [];
  const places = names.map((name) => fields.findIndex((field) => field.name === name));
  const key = places.map((place) => values[place] ?? null);
  const hasKey = places.length > 0 && !places.includes(-1);
  const [first = 0] = flaw.fields;
  const hasNul = flaw.line.toString().split('\t')[first]?.includes('\0');
  const what = hasNul ? 'a NUL character, which PostgreSQL cannot store' : 'bytes that are no Unicode character';
  return {
    kind: 'ugly',
    position: hasKey ? `(${names.join(', ')}) = (${key.map((value) => value ?? 'NULL').join(', ')})` : `row ${number}`,
    field: fields[first]?.name,
    reason: `The text holds ${what}.`,
    raw,
    values: fields.flatMap(({ name }, at) => (flaw.fields.includes(at) ? [] : [[name, values[at] ?? null] as const])),
    ...(hasKey && !places.some((place) => flaw.fields.includes(place)) && { key }),
  };
}
