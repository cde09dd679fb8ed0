import type { QueryOptions } from '../../db/common/session';

/** SQL for a `timestamptz` as JavaScript writes it. Sessions run in UTC. */
export function isoTime(value: string): string {
  return `to_char(${value}, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}

/** For a statement that is run for each object: planning it anew would cost more than running it. */
export const PER_OBJECT: QueryOptions = { prepare: true };

/** A source's text as PostgreSQL can store it: with no NUL, and no half of a surrogate pair. */
export function storable(text: string): string {
  return Buffer.from(text).toString().replaceAll('\0', '\\0');
}
