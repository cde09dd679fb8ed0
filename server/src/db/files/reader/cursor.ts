/** What a load remembers of a set's files: which it has read, and what it found in them. It holds no value. */
import type { CursorEntry } from '../../common/file-cursor';
import type { FileColumn } from '../formats/format';

/** All that describing a set needs to know of one file. */
export interface Findings {
  /** Of the content. It decides whether the file is loaded again. */
  digest: string;
  /** Of the file's stamp and the settings. While it is the same, the findings hold. Absent where it can't show that. */
  seal?: string;
  rows?: number;
  columns: FileColumn[];
}

/** Columns that an earlier entry has too are given as its index. */
type Entry = CursorEntry<[seal?: string, rows?: number | null, columns?: FileColumn[] | number]>;

export function writeCursor(files: [name: string, findings: Findings][]): string {
  const firstWith = new Map<string, number>();
  const entries = files.map(([name, { digest, seal, rows, columns }], index): Entry => {
    if (seal === undefined) return [name, digest];
    const key = JSON.stringify(columns);
    const earlier = firstWith.get(key);
    if (earlier === undefined) firstWith.set(key, index);
    return [name, digest, seal, rows, earlier ?? columns];
  });
  return JSON.stringify(entries);
}

export function readCursor(cursor = '[]'): Map<string, Findings> {
  const entries = JSON.parse(cursor) as Entry[];
  return new Map(
    entries.map(([name, digest, seal, rows, own]) => {
      const columns = typeof own === 'number' ? entries[own]?.[4] : own;
      return [name, { digest, seal, rows: rows ?? undefined, columns: Array.isArray(columns) ? columns : [] }];
    }),
  );
}
