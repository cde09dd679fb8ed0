/** A set's cursor is a JSON list with an entry for each file, in the order of the names' bytes. The rest is the reader's own. */
export type CursorEntry<Rest extends unknown[] = unknown[]> = [file: string, digest: string, ...Rest];

/** By file, the digest of its content. */
export function digestsIn(cursor = '[]'): Map<string, string> {
  return new Map((JSON.parse(cursor) as CursorEntry[]).map(([file, digest]) => [file, digest]));
}
