/** Where each object is in its source's log, and how each log stood when it was last asked. */
import { createHash } from 'node:crypto';
import type { CatalogObject, CatalogSource } from '../../catalog/model/model';
import { mayBeManaged } from '../../catalog/sources/levels';
import type { ChangeLog, LogPosition } from '../../db/common/change-log';
import type { Session } from '../../db/common/session';
import { isoTime } from '../target/sql';

export interface LogRecord {
  /** Of the object that is furthest behind. */
  lagBytes: number | null;
  furthestBehind: string | null;
  retainedBytes: number | null;
  needsSetUp: string | null;
}

export interface StoredLog extends LogRecord {
  reader: string;
  measuredAt: string;
  toldStale: boolean;
}

/** Each target has a reader of its own, so that no environment can release what another has yet to load. */
export function readerName({ name, schema }: CatalogSource, targetIdentity: string): string {
  const digest = createHash('sha256')
    .update(JSON.stringify([targetIdentity, name, schema]))
    .digest('hex');
  return `${name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .slice(0, 24)}_${digest.slice(0, 12)}`;
}

/** Only these hold the log back. One that returns to them after the log has moved on is read whole. */
export function followsLog(object: CatalogObject): boolean {
  return object.enabled && object.loadStrategy === 'log' && mayBeManaged(object);
}

/** By object's name, of those that have one. */
export async function readPositions(
  session: Session,
  reader: string,
  objects: CatalogObject[],
): Promise<Map<string, LogPosition>> {
  const tables = objects.map(({ name, source, table }) => ({
    name,
    target_schema: source.schema,
    target_table: table,
  }));
  const { rows } = await session.query<{ name: string; position: string | null }>(
    `select name, last_load -> 'log' ->> 'position' as position
     from jsonb_to_recordset($1) as given (name text, target_schema text, target_table text)
     join _tidemark.tables using (target_schema, target_table) where last_load -> 'log' ->> 'reader' = $2`,
    [JSON.stringify(tables), reader],
  );
  return new Map(rows.flatMap(({ name, position }) => (position === null ? [] : [[name, position]])));
}

export async function measureLog(log: ChangeLog, positions: Map<string, LogPosition>): Promise<LogRecord> {
  const { lagBytes, retainedBytes = null, needsSetUp = null } = await log.standing([...positions.values()]);
  const lags = [...positions.keys()].map((name, at) => ({ name, bytes: lagBytes[at] }));
  const [last] = lags.sort((a, b) => (b.bytes ?? -1) - (a.bytes ?? -1));
  return { lagBytes: last?.bytes ?? null, furthestBehind: last?.name ?? null, retainedBytes, needsSetUp };
}

export async function recordLog(session: Session, reader: string, record: LogRecord): Promise<void> {
  await session.query(
    `insert into _tidemark.logs (reader, standing, measured_at) values ($1, $2, now())
     on conflict (reader) do update set standing = excluded.standing, measured_at = excluded.measured_at`,
    [reader, JSON.stringify(record)],
  );
}

export async function readLogs(session: Session): Promise<StoredLog[]> {
  const { rows } = await session.query<{ log: string }>(
    `select standing || jsonb_build_object('reader', reader, 'measuredAt', ${isoTime('measured_at')}, 'toldStale', told_stale) as log
     from _tidemark.logs`,
  );
  return rows.map(({ log }) => JSON.parse(log) as StoredLog);
}

/** Answers whether that changed it, so that only one of several schedulers tells. */
export async function markLogTold(session: Session, reader: string, told: boolean): Promise<boolean> {
  const sql = 'update _tidemark.logs set told_stale = $2 where reader = $1 and told_stale <> $2';
  return (await session.query(sql, [reader, String(told)])).count > 0;
}

export async function forgetLog(session: Session, reader: string): Promise<void> {
  await session.query(
    `with forgotten as (delete from _tidemark.logs where reader = $1)
     update _tidemark.tables set last_load = last_load - 'log' where last_load -> 'log' ->> 'reader' = $1`,
    [reader],
  );
}
