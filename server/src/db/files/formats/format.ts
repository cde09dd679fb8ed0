/** What a kind of file declares. Sets of files, cursors, rejects and pages are the reader's, and the same for all. */
import type { Value } from '../../common/session';
import type { StoredFile } from '../storage/storage';

export interface FileFormat {
  /** What its files' names end in. */
  ending: RegExp;
  /** Throws a `Failure` that names the file where it can't be read. */
  inspect(file: StoredFile, request: InspectRequest): Promise<FileTable>;
}

export interface InspectRequest {
  /** Otherwise only the file's start is looked at, where the types have to be found from the values. */
  whole: boolean;
  options: Record<string, string | string[]>;
  /** Of these fields, the ones whose values no message may show. */
  withheld(fields: string[]): string[];
  signal?: AbortSignal;
}

export interface FileTable {
  columns: FileColumn[];
  /** Absent where only the start was looked at. */
  rows?: number;
  /** What a row's number counts, as in `orders.parquet, row 7`. */
  unit: 'line' | 'row';
  /** In batches of bounded size, with a value for each of `wanted`. No other column is decoded. */
  read(wanted: WantedColumn[]): AsyncIterable<FileRow[]>;
}

export interface FileColumn {
  /** No two are the same. */
  name: string;
  /** As the format names it. */
  type: string;
  /** As `FieldMetadata` has it. Absent where no value has shown one. */
  targetType?: string;
  /** Why PostgreSQL can't hold its values, as a sentence. The object fails unless the field is disabled. */
  refusal?: string;
}

export interface WantedColumn {
  name: string;
  /** Its own, or the one that other files of its set or an earlier load have given the field. */
  targetType: string;
}

export interface FileRow {
  /** Counted from 1. */
  line: number;
  /** PostgreSQL's text for the wanted types, with nothing escaped. */
  values: Value[];
  /** A value that does not fit, which is then in `values` as it is written. `expected` completes "... is not". */
  unfit?: { index: number; expected: string };
  /** Why the row can't be split into fields, as a sentence that quotes no value, and its text. */
  broken?: { reason: string; raw: string };
}
