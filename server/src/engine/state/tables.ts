import type { Deletes, MergeStrategy, Naming, WatermarkKind } from '../../catalog/model/model';
import type { ServerState, Session } from '../../db/common/session';
import type { BlindSpot } from '../../db/common/source';
import { DELETED_AT, VALID_TO, type EndColumn } from '../target/columns';
import type { TableName, TargetTable } from '../target/inspect-table';
import { lockForTransaction, lockKey } from '../target/locks';
import { PER_OBJECT } from '../target/sql';

/** What is remembered of a target table between loads. */
export interface TableState {
  /** Where the next incremental load starts. */
  watermark: string | null;
  /** The newest watermark value that was loaded. */
  newest: string | null;
  /** Null when only a watermark was set. */
  lastLoad: LastLoad | null;
}

export type Marks = Pick<TableState, 'watermark' | 'newest'>;

/** Everything that decides which rows and values a load brings. When it changes, the watermark no longer holds. */
export interface LoadShape {
  object: string;
  database: string;
  server?: ServerState;
  incarnation?: string;
  definition?: string;
  /** Of a query object: a digest of its text. */
  query?: string;
  descendants: string[];
  /** Digests, since a parameter's value can be a secret. */
  filter: string;
  parameters: string;
  options: string;
  /** The source's fields that were disabled. */
  excluded: string[];
  /** Their ids, in the same order, where the source has any. */
  excludedIds?: (number | null)[];
  mergeStrategy: MergeStrategy;
  key: string[];
  watermark?: { field: string; kind: WatermarkKind; timezone?: string };
  /** The zone that fields with a `type` take their zoneless times to be in, if there are any. */
  conversionZone?: string;
  masks?: StoredMasks;
  columns: LoadedColumn[];
}

/** By column: its mask, and the fingerprint of the secret if it takes one. */
export type StoredMasks = Record<string, { mask: string; secret?: string }>;

export interface LoadedColumn {
  name: string;
  type: string;
  id?: number;
  /** The target column's type, which can be wider. */
  stored?: string;
  /** Under `append` and `history`: rows loaded before this time lack the source's value here. */
  since?: string;
  late?: LateColumn;
}

/** Under `append`, a column that came after the first rows. With its usual value, a row hashes as it did without it. */
export interface LateColumn {
  /** Tells the table's late columns apart in a hash. */
  rank: number;
  /** The text of a row of only that value. Absent for NULL. */
  usual?: string;
}

/** A column that has a field's values, whether that is still loaded or not. */
export interface HeldColumn {
  column: string;
  field: string;
  id?: number;
  /** The field's earlier name, which still gives the column its place in a row's hash. */
  hashedAs?: string;
}

export interface LastLoad extends LoadShape {
  /** Read it through `heldColumns`. */
  held?: HeldColumn[];
  /** The setting that gave the table its name. */
  namedBy?: Naming | 'table';
  tableOid: string;
  hadRows: boolean;
  /** Of a set of files: which of them have been read. */
  cursor?: string;
  files?: SetHistory;
  /** The source's own note of the types that it inferred. */
  inferred?: string;
  /** Digests of the source's first rows, where nothing else would show that they were replaced. */
  firstRows?: string[];
  /** Reasons to read everything that `reread: manual` has put off. */
  postponed: string[];
  /** Incremental loads have left rows that were chosen by other values of the parameters. */
  mixedParameters?: boolean;
  /** Likewise, rows that were chosen by another `where`. */
  mixedFilters?: boolean;
  /** The run that last told the earlier copies of its rejected rows from deleted ones. */
  fullRunId?: string;
  guard?: WatermarkGuard;
  /** The table's `_deleted_at` is Tidemark's, and some rows may have it set. */
  flagsDeletes?: boolean;
  /** Under `history`: when the latest version began or ended. */
  versionedAt?: string;
  mirror?: MirrorState;
  log?: LogState;
  /** Digests of the checks that every row has passed, and that the next load need try only on the rows it writes. */
  passed?: string[];
  /** The table was there before its first load. */
  adopted?: boolean;
  /** A source row with this transaction id or a later one may have been written after the load read it. */
  horizon?: string;
}

/** What loads have met in a set's files, which a later one passes over. */
export interface SetHistory {
  rejected: [file: string, rows: number][];
  /** Those whose content has changed, so that the table may have rows that they no longer do. */
  edited: string[];
}

/** Shows that the table was the source's exact copy at one moment, and lets the next load find what has changed since. */
export interface MirrorState {
  deletes: Deletes;
  source: { horizon: string; signature: string };
  target: {
    horizon: string;
    signature: string;
    /** The loads' own transactions at or after the horizon. */
    own: string[];
    /** The present rows. */
    rows: number;
  };
}

/** The table has every change from before `position`. */
export interface LogState {
  reader: string;
  /** Absent while the log is lost. */
  position?: string;
  deletes: Deletes;
  /** A digest of the filter with all its values, the run's date among them. */
  condition: string;
}

export function endColumnAfter(last: LastLoad | null): EndColumn {
  if (last?.mergeStrategy === 'history') return VALID_TO;
  return last?.flagsDeletes ? DELETED_AT : undefined;
}

/** Someone may have dropped the column since. */
export function endColumnOf(last: LastLoad | null, table: Pick<TargetTable, 'columns'> | undefined): EndColumn {
  const end = endColumnAfter(last);
  return table?.columns.some(({ name }) => name === end) ? end : undefined;
}

/** What the next load needs to tell whether rows came in below the watermark. */
export interface WatermarkGuard {
  /** Why they may have. */
  blindSpot?: BlindSpot;
  /** As the source's clock had them. */
  files?: Record<string, string>;
  horizon?: string;
  /** By bucket, what the source's checksums added up to beyond the target's. */
  accepted?: Record<string, string>;
  /** Rows before this value were passed over on request. */
  floor?: string;
}

export const NO_STATE: TableState = { watermark: null, newest: null, lastLoad: null };

export function tableLock({ schema, table }: TableName): string {
  return lockKey('table', schema, table);
}

/** One writer at a time for a table and its state, until the transaction ends. */
export function lockTable(session: Session, name: TableName, onWait?: () => void): Promise<void> {
  return lockForTransaction(session, tableLock(name), onWait);
}

export async function readTableState(session: Session, name: TableName): Promise<TableState> {
  const { rows } = await session.query(
    'select watermark, newest, last_load from _tidemark.tables where target_schema = $1 and target_table = $2',
    [name.schema, name.table],
    PER_OBJECT,
  );
  const row = rows[0];
  return {
    watermark: row?.watermark ?? null,
    newest: row?.newest ?? null,
    lastLoad: JSON.parse(row?.last_load ?? 'null') as LastLoad | null,
  };
}

/** The target's first transaction id after the one that saved the table's state, which a load does with its rows. */
export async function afterLastLoad(session: Session, name: TableName): Promise<string> {
  const { rows } = await session.query<{ saved: string; next: string }>(
    `select xmin as saved, pg_snapshot_xmax(pg_current_snapshot()) as next from _tidemark.tables
     where target_schema = $1 and target_table = $2`,
    [name.schema, name.table],
  );
  const [saved, next] = [BigInt(rows[0]?.saved ?? 0), BigInt(rows[0]?.next ?? 0)];
  // A row holds only the lower 32 bits of its id.
  return String(next - BigInt.asUintN(32, next - saved) + 1n);
}

export async function writeTableState(session: Session, name: TableName, state: TableState): Promise<void> {
  await session.query(
    `insert into _tidemark.tables (target_schema, target_table, watermark, newest, last_load)
     values ($1, $2, $3, $4, $5)
     on conflict (target_schema, target_table) do update
     set watermark = excluded.watermark, newest = excluded.newest, last_load = excluded.last_load`,
    [name.schema, name.table, state.watermark, state.newest, state.lastLoad && JSON.stringify(state.lastLoad)],
    PER_OBJECT,
  );
}
