import type { FailureDetail } from '../../protocol/failure';
import type { ChangeLog } from './change-log';
import type { ChecksumRequest, Hash } from './checksums';
import type { Hint } from './hints';
import type { DescribedQuery, FieldMetadata, ObjectMetadata, ObjectName, SourceStructure } from './metadata';
import type { CopyFormat, ServerState, Value } from './session';
import type { ObjectStructure } from './structure';
import type { UpdateRules } from './updates';

/** All that the engine asks of a kind of source. One read at a time; parallel jobs each open their own. */
export interface Source {
  /** Changes when the connection leads to another database; holds no secret. */
  identity(): Promise<string>;
  describe(files?: FileCatalog): Promise<Description>;
  /**
   * Of one SELECT, bracketed and with its parameters bound, in a source that was just described. Refuses one that may
   * write. Absent where the source runs no queries.
   */
  describeQuery?(sql: string, source: Description): Promise<DescribedQuery>;
  /** Indexes, defaults and foreign keys. Absent where the source has none. */
  structures?(): Promise<ObjectStructure[]>;
  /** What its tables do by themselves when a row is updated. Absent where they do nothing. */
  updateRules?(): Promise<UpdateRules[]>;
  /**
   * Runs `consume` on one read-only snapshot of an object, and ends the read whatever `consume` does. Before its data has
   * begun or once it has ended, `consume` may start further reads, which see the same snapshot.
   */
  read<T>(request: ReadRequest, consume: (reading: Reading) => Promise<T>): Promise<T>;
  /**
   * Runs the prescript, read-only, and has every later read see these objects as they are now, until `close`. Absent
   * for files, which have no session: SQLite is read from the copy that opening it made.
   */
  holdSnapshot?(objects: ObjectMetadata[], prescript?: string): Promise<void>;
  /**
   * Where the connector `hasLog`. `reader` is the same for every run that loads one source of a catalog into one target,
   * and differs for any other. It has at most 40 lower-case letters, digits and underscores.
   */
  changeLog?(reader: string): ChangeLog;
  close(): Promise<void>;
}

/** Files do not state their structure, so what is found in them depends on the catalog. */
export interface FileCatalog {
  /** By name, the patterns of the objects that are sets of files. */
  sets: Map<string, string[]>;
  /** By `objectKey`. */
  settings(objects: ObjectName[]): Map<string, FileSettings>;
  /** The objects of this schema that the catalog or the metadata file names. */
  namesIn?(schema: string): string[];
}

/** A file's name has no slash, so no two objects share a key. */
export function objectKey({ schema, name }: ObjectName): string {
  return schema === undefined ? name : `${schema}/${name}`;
}

export interface FileSettings {
  /** Of a disabled object, only the start is looked at. */
  enabled: boolean;
  options: Record<string, string | string[]>;
  /** Its fields in the metadata file, for what the files cannot tell today. */
  saved?: FieldMetadata[];
  /** Of these fields, the ones that have a `type`, and the one that is the watermark. */
  declaredTypes(fields: string[]): Map<string, string>;
  watermark(fields: string[]): string | undefined;
  /** Of these fields, the ones whose values no message may show. Absent where the catalog disables none. */
  withheld?: (fields: string[]) => string[];
  /** Of these fields, the ones that are disabled or masked, and the ones that the catalog does not mention. */
  exposure(fields: string[]): { hidden: string[]; undecided: string[] };
  /** Differs when `declaredTypes` or `withheld` would answer differently. */
  signature?: string;
  /** Of a set: an earlier reading's `cursor`. The files that are as it has them are described without being opened. */
  lastCursor?(): Promise<string | undefined>;
  /** The text of `inferred` at the object's last load, if this one goes on from a watermark. Only a load has it. */
  lastInferred?(): Promise<string | undefined>;
  /** A load stops where the fields differ from the `saved` ones. */
  holdsDrift?: boolean;
}

export interface Description {
  metadata: SourceStructure;
  /** What depends on the login or the server, and so stays out of the metadata file. */
  live: Map<ObjectMetadata, LiveObject>;
  /** The zone that the server stamps zoneless values in, as PostgreSQL's `TimeZone` setting takes it. */
  timezone: string;
  /** Of a PostgreSQL server, whose copies share its identity. */
  server?: ServerState;
}

export interface LiveObject {
  /** Why no read can succeed. Its fields are then unknown, so this comes before any error of the catalog. */
  unreadable?: string;
  failure?: FailureDetail;
  /** Where types are inferred from the values: the field as it is to be read into a column of the type `stored`. */
  fieldWithin?(field: FieldMetadata, stored: string): FieldMetadata;
  /**
   * What a load is to store, so that the next needs no scan. `isAssumed` says that there was none this time: a read then
   * fails with a data exception at a value that does not fit.
   */
  inferred?: { text: string; isAssumed: boolean };
  /** Changes when the object is dropped and made anew, which voids its fields' ids. */
  incarnation?: string;
  /** Of a view or a foreign table: changes when it, or anything that it reads through, is defined anew. */
  definition?: string;
  /** An extension keeps its rows in inheriting tables, across which its keys need not be unique. */
  hasChunks?: boolean;
  /** The fields that are computed as they are read, perhaps from more than the row. */
  unsteadyFields?: string[];
  /** Its rows can all be replaced, as by TRUNCATE, while `incarnation` stays the same. */
  refillsUnseen?: boolean;
  /** The fields that this login may not read, with a sentence on how to grant them. */
  denied?: { fields: string[]; remedy: string };
}

export interface ReadRequest {
  object: ObjectMetadata;
  /** Of a query object: its text, bracketed and with its parameters bound. */
  query?: string;
  /** The only fields that leave the source, in this order, each as its `targetType`. */
  fields: FieldMetadata[];
  /** Inheriting tables whose rows are read with the object's own. */
  descendants: ObjectName[];
  /** A condition in the source's dialect, bracketed and with its parameters bound. */
  condition?: string;
  /**
   * Reads the rows at or after `from` and those with a NULL there; all rows without `from`. `from` is PostgreSQL's
   * text for a value of the field's `targetType`. Asks for the reading's `clock` too, unless `before` is given, which
   * leaves out the rows that a read from there would bring.
   */
  watermark?: { field: FieldMetadata; from?: string; before?: string };
  /** Reads only the rows that have one of these keys, or one that the source takes for equal. Not for files. */
  keys?: KeySet;
  /** Asks for the reading's `writes`. */
  tracksWrites?: boolean;
  /** Reads only the rows that were written since the `horizon` of an earlier reading's `writes`, and perhaps a few more. */
  writtenSince?: string;
  /** Asks for checksums in place of rows, as text. Only where an earlier reading named a `hash`. */
  checksums?: ChecksumRequest;
  /** Asks for the one integer field's bitmap in place of rows, as text. Only where an earlier reading named a `hash`. */
  bitmap?: boolean;
  /** Asks for the rows in the order of these fields, if the source has that at hand. It never sorts them for this. */
  preferredOrder?: string[];
  /** The zone that the condition is evaluated in; UTC when absent. */
  timezone?: string;
  options: Record<string, string | string[]>;
  /** Of a database: by field name, the types that the catalog asks for, where a field can hold several kinds of value. */
  wantedTypes?: Record<string, string>;
  /** Reads only these rows, to show them: in the order of the named fields, each value as text of limited length. */
  page?: { orderBy: string[]; offset: number; limit: number; characters: number };
  /** Where a row goes that cannot be delivered. Absent for a page, which shows such rows as well as it can. */
  rejects?: RejectSink;
  /** Of files only. The engine applies their condition and watermark itself, as that takes a PostgreSQL. */
  files?: FileRequest;
  /** For this read alone, in a source that holds a snapshot. */
  hints?: Hint[];
  /** The format that the target prefers. A source may always answer in text. */
  format: CopyFormat;
  /** The target's `server_version_num`, where it is a server. */
  targetVersion?: number;
}

export interface KeySet {
  fields: FieldMetadata[];
  /** At least one key, each value as PostgreSQL's text for its field's `targetType`. */
  values: string[][];
  /** Texts match in any letter case, as they do in MySQL anyway. */
  ignoresCase?: boolean;
  /** The fields are a unique key, so the rows are better looked up than scanned for. */
  areIndexed?: boolean;
}

export interface FileRequest {
  /** An earlier reading's `cursor`: only the files of a set that are new or changed since then are read. */
  cursor?: string;
  /** Adds a last text column to each row, which says where the row is, as a reject's `position` does. */
  positions: boolean;
  /** By field name, the types that the catalog asks for, so that the file's spellings are put as PostgreSQL's. */
  wantedTypes: Record<string, string>;
  /** The fields that are disabled or masked. They may be read, but never show in a reject or a warning. */
  withheld: string[];
}

export interface RejectSink {
  /** The names of the fields that identify a row; empty when there is no key. */
  key: string[];
  add(row: RejectedRow): void;
}

export interface RejectedRow {
  /** A bad row has a broken structure; an ugly one, a value that does not fit its field. */
  kind: 'bad' | 'ugly';
  /** Where to find the row: `prices.csv, line 7`, or `(id) = (7)`. */
  position: string;
  field?: string;
  /** The cause, as a sentence. */
  reason: string;
  /** The row as it was read, less any disabled field. */
  raw: string;
  /** The values of the sink's `key`, as PostgreSQL's text; absent where they cannot be told for sure. */
  key?: Value[];
  /** An ugly row's fields with their values, as PostgreSQL's text. Without a key, its earlier copy is known by them. */
  values?: (readonly [field: string, value: Value])[];
}

export interface Reading {
  format: CopyFormat;
  /** The rows as input for COPY, with back-pressure. Chunks need not end where rows do. Fails if the read is cut short. */
  data: AsyncIterable<Buffer>;
  /** How many rows have passed so far; for progress only. */
  rowsSoFar(): number;
  /** What is asked of the source, for a dry run to show. */
  statement: string;
  clock?: SourceClock;
  /** What the source's `checksums` are made with. Absent where it has none. */
  hash?: Hash;
  writes?: Writes;
  /** The rows come in the `preferredOrder`. */
  ordered?: boolean;
  /** The greatest value of the watermark field that was read, as a constant in PostgreSQL's SQL. Known once `data` has ended. */
  greatest?(): string;
  /** Of a set of files: which of them have now been read, as they were. Known once `data` has ended. */
  cursor?(): string;
  /** Complete once `data` has ended. */
  warnings: string[];
}

/** Both times are `timestamptz` text from the source's own clock. */
export interface SourceClock {
  /**
   * When the oldest open transaction began (the time, if none was open), taken before the snapshot. Absent where one
   * writer at a time can be at work unseen, who then began after the newest row was written.
   */
  oldestOpen?: string;
  /** The time, taken after the snapshot. */
  now: string;
  blindSpot?: BlindSpot;
  /** By table, the file that holds its rows. A table that was emptied or rewritten has another. */
  files?: Record<string, string>;
  /** Every transaction with a lower id had ended before the snapshot. Absent where rows can't be asked for theirs. */
  horizon?: string;
}

/** Why a row can still arrive with a stamp from before `oldestOpen`. Both are clauses. */
export interface BlindSpot {
  /** "the source is a replica" */
  cause: string;
  /** "read from the primary" */
  remedy?: string;
}

/** How a later reading can tell which rows have changed since this one. */
export type Writes =
  | {
      /** Every transaction with a lower id had ended before the snapshot. */
      horizon: string;
      /** While it stays the same, no row has other values unless a transaction wrote it. */
      signature: string;
      /** Of the rows that pass the condition: all of them, and those that were written since an earlier horizon. */
      count(since: string): Promise<{ rows: number; written: number }>;
    }
  /** Why it can't, as a clause. */
  | { obstacle: string };
