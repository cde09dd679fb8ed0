/**
 * A database's own log of changes, as `loadStrategy: log` uses it. The log gives only keys: the engine reads their rows
 * through `Source.read` afterwards, and takes a key without a row as deleted. So a key too many costs a look-up, and a
 * key too few is a lost change. Where a connector is in doubt, it answers `everything`.
 */
import type { FieldMetadata, ObjectMetadata, ObjectName } from './metadata';

/**
 * A place in the log, as text that only its connector understands. It is stored in the target with an object's rows, so
 * it holds no secret and no row's value. It may hold whatever else the next read needs, such as a table's signature.
 */
export type LogPosition = string;

export interface LoggedObject {
  object: ObjectMetadata;
  /** The fields whose values `KeySink` gets, in this order. They are a unique key of the table, and never NULL. */
  key: FieldMetadata[];
  /** Inheriting tables whose rows are read with the object's own. */
  descendants: ObjectName[];
  /** The functions that its filter calls. */
  calls?: string[];
}

export interface FollowedObject extends LoggedObject {
  /** The `position` that an earlier read gave this object. Absent where all its rows will be read anyway. */
  since?: LogPosition;
}

/** One thing that the server, the login or a table must have. */
export interface LogNeed {
  /** As a short phrase: `wal_level = logical`. */
  need: string;
  /** Absent where it is met. Sentences that say what was found, and how to put it right. */
  problem?: string;
  /** The place in the list of the one object that it concerns. Absent where it concerns them all. */
  object?: number;
}

/** Statements for the user to see, and for `apply` to run. None where there is nothing to do. */
export interface LogScript {
  statements: string[];
  /** Sentences on what else the user should know. */
  notes: string[];
}

/**
 * Takes one changed key of the object at that place in the list, each value as PostgreSQL's text for its field's
 * `targetType`, just as a read would deliver it. A key may come many times. An update of a key gives the old and the new
 * one. It answers false once it wants no more of that object's keys; the engine then reads everything.
 */
export type KeySink = (object: number, key: string[]) => boolean;

export interface ObjectChanges {
  /**
   * Where the object's next read starts. Every change before it is visible to any snapshot taken from now on, and every
   * change that was visible when `read` was called is before it. Absent only with `needsSetUp`.
   */
  position?: LogPosition;
  /**
   * Why the keys do not tell all that has changed since `since`, as a clause: "the table was truncated". Any keys that
   * were given are then ignored.
   */
  everything?: string;
  /** Where rows can be read by `writtenSince`: every transaction with a lower id is before `position`. */
  horizon?: string;
}

export interface LogRead {
  /** One for each object, in their order. */
  objects: ObjectChanges[];
  /** Why the log can't be read until it is set up, as a clause: "the slot tidemark_shop_1a2b does not exist". */
  needsSetUp?: string;
}

export interface LogStanding {
  /** For each position that was asked about, the bytes of log written since. Absent where that can't be told. */
  lagBytes: (number | undefined)[];
  /** The bytes of log that the server keeps for this reader. Absent where it keeps none for a reader's sake. */
  retainedBytes?: number;
  /** As in `LogRead`. */
  needsSetUp?: string;
}

/** One reader's view of the log, over its source's connection. One call at a time, and none during a `Source.read`. */
export interface ChangeLog {
  /**
   * Everything that reading these objects' changes takes, met or not, apart from what `setUpScript` makes. It writes
   * nothing. Every load asks, so it is quick. A setting that would lose changes is a problem here.
   */
  needs(objects: LoggedObject[]): Promise<LogNeed[]>;
  /** What is still to be made or mended. Nothing in it may ever make a statement of the application fail. */
  setUpScript(objects: LoggedObject[]): Promise<LogScript>;
  /** Removes all that was made for this reader. */
  dropScript(): Promise<LogScript>;
  /** Runs a script's statements. Apart from `release`, it is the only write to a source. */
  apply(statements: string[]): Promise<void>;
  /**
   * Reads the log once, from the earliest `since` to the present, and gives each object the keys that changed after its
   * own `since`. With no `since` at all it only finds the present position. It consumes nothing, so a dry run or a failed
   * load can ask again, and its memory does not grow with the log or with a transaction. A position that the log no
   * longer reaches, or that is not of this log, is no failure but a reason for `everything`.
   */
  read(objects: FollowedObject[], sink: KeySink): Promise<LogRead>;
  /** How far behind these positions are, and what is held back. It reads no changes. */
  standing(positions: LogPosition[]): Promise<LogStanding>;
  /**
   * Lets the server discard the log before the earliest of these positions, of which there is at least one. Absent where
   * the server keeps its log by its own rules.
   */
  release?(positions: LogPosition[]): Promise<void>;
}
