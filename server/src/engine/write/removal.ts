/** Takes out of the target what loads have left there of an object. */
import type { Session } from '../../db/common/session';
import type { Level } from '../../protocol/levels';
import { qualifiedName } from '../../sql/quote';
import { describeProfile, removeProfile } from '../state/profiles';
import { endColumnAfter, readTableState } from '../state/tables';
import { VALID_TO } from '../target/columns';
import { inspectTable, type TableName } from '../target/inspect-table';
import { isViewOf } from '../target/views';
import { isMadeByLoad } from './ownership';
import { currentViewOf } from './table/current-view';

export interface Removal {
  /** A phrase for each thing that goes. */
  removes: string[];
  /** What depends on the table, and so keeps it from going. */
  dependents: string[];
}

/** What is to go. */
export interface Parts {
  /** Its table, with the watermark. `forget` leaves the table standing. */
  table?: 'drop' | 'forget';
  rejects: boolean;
  profile: boolean;
}

export function partsAbove(level: Level): Parts {
  return { table: 'drop', rejects: true, profile: level === 'addressed' };
}

export async function describeRemoval(
  session: Session,
  object: string,
  name: TableName,
  parts: Parts,
): Promise<Removal> {
  const removes: string[] = [];
  const table = parts.table === 'drop' ? await loadedTable(session, name) : undefined;
  if (table) removes.push(`the table ${name.schema}.${name.table} (${await count(session, 'row', table)})`);
  const { watermark } = await readTableState(session, name);
  if (parts.table && watermark !== null) removes.push(`the watermark (${watermark})`);
  const rejects = await count(session, 'rejected row', '_tidemark.rejects where object = $1', [object]);
  if (parts.rejects && !rejects.startsWith('0')) removes.push(rejects);
  if (parts.profile) removes.push(...(await describeProfile(session, name)));
  return { removes, dependents: table ? await dependentsOf(session, table, await ownView(session, name, table)) : [] };
}

/** The caller holds the table's lock. */
export async function removeData(session: Session, object: string, name: TableName, parts: Parts): Promise<void> {
  const table = parts.table === 'drop' ? await loadedTable(session, name) : undefined;
  const view = table && (await ownView(session, name, table));
  if (view) await session.query(`drop view ${view} restrict`);
  if (table) await session.query(`drop table ${table} restrict`);
  for (const state of parts.table ? ['tables', 'cleaned_rows'] : []) {
    await session.query(`delete from _tidemark.${state} where target_schema = $1 and target_table = $2`, [
      name.schema,
      name.table,
    ]);
  }
  for (const state of parts.rejects ? ['rejects', 'expired_rejects'] : []) {
    await session.query(`delete from _tidemark.${state} where object = $1`, [object]);
  }
  if (parts.profile) await removeProfile(session, name);
}

/** The quoted name of the table, if a load made it. Anything else of that name is somebody's own. */
async function loadedTable(session: Session, name: TableName): Promise<string | undefined> {
  const table = await inspectTable(session, name);
  const { lastLoad } = await readTableState(session, name);
  if (!table?.isTable || !lastLoad) return undefined;
  return isMadeByLoad(table, lastLoad) ? qualifiedName(name.schema, name.table) : undefined;
}

async function count(session: Session, noun: string, from: string, parameters?: string[]): Promise<string> {
  const { rows } = await session.query(`select count(*) as total from ${from}`, parameters);
  const total = Number(rows[0]?.total);
  return `${total.toLocaleString('en-US')} ${noun}${total === 1 ? '' : 's'}`;
}

/** That of a history. */
async function ownView(session: Session, name: TableName, table: string): Promise<string | undefined> {
  const { lastLoad } = await readTableState(session, name);
  const view = currentViewOf(name);
  return endColumnAfter(lastLoad) === VALID_TO && (await isViewOf(session, view, table)) ? view : undefined;
}

async function dependentsOf(session: Session, table: string, view: string | undefined): Promise<string[]> {
  const { rows } = await session.query<{ dependent: string }>(
    `select distinct coalesce(pg_describe_object('pg_class'::regclass, r.ev_class, 0), pg_describe_object(classid, objid, 0)) as dependent
     from pg_depend d left join pg_rewrite r on r.oid = d.objid and d.classid = 'pg_rewrite'::regclass
     where d.refclassid = 'pg_class'::regclass and d.refobjid in ($1::regclass, $2::regclass) and d.deptype = 'n'
       and (r.ev_class = $2::regclass) is not true and not exists (
       select from pg_depend own where (own.classid, own.objid) = (d.classid, d.objid)
         and (own.refclassid, own.refobjid) = (d.refclassid, d.refobjid) and own.deptype in ('a', 'i'))
     order by 1`,
    [table, view ?? null],
  );
  return rows.map(({ dependent }) => dependent);
}
