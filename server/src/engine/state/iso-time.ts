/** SQL for a `timestamptz` as JavaScript writes it. Sessions run in UTC. */
export function isoTime(value: string): string {
  return `to_char(${value}, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}
