/** What a kind of file declares. Sets of files, cursors, rejects and pages are the reader's, and the same for all. */
import type { Value } from '../../common/session';
import type { StoredFile } from '../storage/storage';

export interface FileFormat {
  /** What its files' names end in. */
  ending: RegExp;
  /** Its records name their own fields, so a file with no records has none. */
  isHeaderless?: boolean;
  /** Throws a `Failure` that names the file where it can't be read. */
  inspect(file: StoredFile, request: InspectRequest): Promise<FileTable>;
  /** Where a file holds several tables: their names. Each is an object, with the file's name as its schema. */
  parts?(file: StoredFile, signal?: AbortSignal): Promise<string[]>;
}

export interface InspectRequest {
  /** Otherwise only the file's start is looked at, where the types have to be found from the values. */
  whole: boolean;
  options: Record<string, string | string[]>;
  /** Of these fields, the ones whose values no message may show. */
  withheld(fields: string[]): string[];
  /** False where `withheld` never picks a field, so that a line may be shown even if its fields can't be told apart. */
  withholdsAny?: boolean;
  /** Of these fields, the ones that have a `type`. */
  declared?(fields: string[]): string[];
  /** One of the file's `parts`. Absent in a set, where the options choose. */
  part?: string;
  /** Asks for the table's `digest`. */
  digested?: boolean;
  signal?: AbortSignal;
}

export interface FileTable {
  columns: FileColumn[];
  /** Absent where only the start was looked at. */
  rows?: number;
  /** What a row's number counts, as in `orders.parquet, row 7`. */
  unit: 'line' | 'row';
  /** In batches of bounded size, with a value for each of `wanted`. No other column is decoded. */
  read(wanted: WantedColumn[], options?: ReadOptions): AsyncIterable<Batch>;
  /** What a row's position begins with, where that is more than the file's name. */
  place?: string;
  /** How it is read, in one line, for a dry run to show. */
  summary?: string;
  /** Of the content. Without it, the reader takes one of the stored bytes. */
  digest?: string;
  warnings?(wanted: WantedColumn[]): string[];
}

export interface ReadOptions {
  isPage?: boolean;
  /** Allows `CopyLines`. */
  ending?: LineEnding;
}

/** What follows the wanted values in the line for COPY of the row with that number, up to and with the line end. */
export type LineEnding = (line: number) => string;

export type Batch = (FileRow | CopyLines)[];

/** Rows with nothing wrong in them, where a format has a quicker way to COPY's text than by a `FileRow` for each. */
export interface CopyLines {
  bytes: Buffer;
  count: number;
}

/** Plain data with no value of the file in it, since a cursor stores it. */
export interface FileColumn {
  /** No two are the same. */
  name: string;
  /** As the format names it. */
  type: string;
  /** As `FieldMetadata` has it. Absent where no value has shown one. */
  targetType?: string;
  /** Why PostgreSQL can't hold its values, as a sentence. The object fails unless the field is disabled. */
  refusal?: string;
  /** As it is written, where `name` had to differ because the file repeats it. */
  heading?: string;
  /** Where `targetType` does not tell, as when one odd value has made it text. */
  holds?: Holdings;
}

/** What is among a column's values. */
export interface Holdings {
  fractions?: boolean;
  /** Dates with a time of day, and none with a zone. */
  times?: boolean;
  /** Instants are dates that all have a zone, and durations include times of day. */
  mostly?: 'numbers' | 'dates' | 'instants' | 'durations';
}

export interface WantedColumn {
  name: string;
  /** Its own, or the one that other files of its set or an earlier load have given the field. */
  targetType: string;
  /** The catalog's `type`, to which the target then converts the values. */
  declaredType?: string;
  /** No message may show its values. */
  isWithheld?: boolean;
}

export interface FileRow {
  /** Counted from 1. */
  line: number;
  /** PostgreSQL's text for the wanted types, with nothing escaped. */
  values: Value[];
  /** A value that does not fit, which is then in `values` as it is written. `expected` completes "... is not". */
  unfit?: {
    index: number;
    expected: string;
    /** A sentence. */
    remedy?: string;
    /** The indexes of the row's further values that do not fit, so that none is taken for a key. */
    others?: number[];
  };
  /** For a reject: the row's text, and the wanted values as they are written. By default `values` stand for both. */
  raw?: string;
  written?: Value[];
  /** No value has a backslash, a tab, a line end or a NUL, which spares the search for them. */
  isPlain?: boolean;
  /** Why the row can't be split into fields, as a sentence that quotes no value, and its text. */
  broken?: { reason: string; raw: string };
}
