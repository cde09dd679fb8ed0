/** After a change of `naming`, or of the letter case of an object's name, its table has its former name until the next load. */
import { displayName } from '../../catalog/metadata/names';
import type { CatalogObject } from '../../catalog/model/model';
import { tablesUnderOtherNaming } from '../../catalog/model/target-names';
import type { ObjectName } from '../../db/common/metadata';
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import { sameName } from '../../sql/name-scopes';
import type { TableName } from '../target/inspect-table';
import { PER_OBJECT } from '../target/sql';
import { readOwnersOf, removeOwner, type Owner } from './owners';
import { readTableState } from './tables';

/** The tables of the state that go by a target table's name. */
const BY_TABLE = ['tables', 'cleaned_rows', 'profiles', 'samples'];

/** Nothing where a `table` was set, changed or removed, which makes a new table. */
export async function formerTable(session: Session, object: CatalogObject): Promise<TableName | undefined> {
  const { schema, naming } = object.source;
  const own = displayName('', object.metadata);
  for (const table of tablesUnderOtherNaming(object)) {
    if ((await readTableState(session, { schema, table: object.table })).lastLoad?.object === own) return undefined;
    const former = { schema, table };
    const { lastLoad } = await readTableState(session, former);
    if (lastLoad && (lastLoad.object !== own || [naming, 'table'].includes(lastLoad.namedBy ?? 'source'))) continue;
    const owners = await readOwnersOf(session, former);
    // An object that is not managed has no state, and a state can be older than the owners' records.
    if (lastLoad ? owners.length === 0 || owners.includes(object.name) : owners.join() === object.name) return former;
  }
  return undefined;
}

type Spelling = Omit<Owner, 'inMetadata'>;

/** Whether the owner is this object, under a name that differs only in letter case. */
export function isRespelt({ name, source }: CatalogObject, { object, schema }: Spelling): boolean {
  const prefix = displayName(source.name, { name: 'x' }).slice(0, -1);
  return schema === source.schema && object !== name && object.startsWith(prefix) && sameName(object, name);
}

async function otherSpellings(session: Session, object: CatalogObject): Promise<Spelling[]> {
  // Beyond ASCII, `lower` depends on the target's locale.
  const isAlike = /[^ -~]/.test(object.name) ? 'true' : 'lower(object collate "C") = lower($2 collate "C")';
  const { rows } = await session.query<Spelling>(
    `select target_schema as schema, target_table as table, object from _tidemark.owners
     where target_schema = $1 and object <> $2 and ${isAlike}`,
    [object.source.schema, object.name],
    PER_OBJECT,
  );
  return rows.filter((owner) => isRespelt(object, owner));
}

/** What the target has of the object under another spelling that is no longer among the source's, which are `present`. */
export async function formerSpelling(
  session: Session,
  object: CatalogObject,
  present: ObjectName[],
): Promise<Spelling | undefined> {
  const spellings = await otherSpellings(session, object);
  if (spellings.length === 0) return undefined;
  const { source, table, name, origins } = object;
  if (present.filter((it) => sameName(displayName(source.name, it), name)).length > 1) return undefined;
  const { lastLoad: own } = await readTableState(session, { schema: source.schema, table });
  if (own?.object === displayName('', object.metadata)) return undefined;
  const found: Spelling[] = [];
  for (const former of spellings) {
    const { lastLoad } = await readTableState(session, former);
    if (lastLoad && !sameName(lastLoad.object, displayName('', object.metadata))) continue;
    const wasSet = origins.settings.has('table') || lastLoad?.namedBy === 'table';
    if (former.table === table || !wasSet) found.push(former);
  }
  return found.length === 1 ? found[0] : undefined;
}

/** Gives the object what is remembered under its former spelling. Its table's state has the table's new name by now. */
export async function respellState(session: Session, former: Spelling, object: CatalogObject): Promise<void> {
  await session.query(
    `update _tidemark.tables set last_load = jsonb_set(last_load, '{object}', to_jsonb($3::text))
     where target_schema = $1 and target_table = $2 and last_load is not null`,
    [object.source.schema, object.table, displayName('', object.metadata)],
  );
  for (const state of ['rejects', 'expired_rejects']) {
    await session.query(
      `update _tidemark.${state} set object = $2
       where object = $1 and not exists (select from _tidemark.${state} where object = $2)`,
      [former.object, object.name],
    );
  }
  await removeOwner(session, former);
}

/** Why an object's table is not where the catalog has it. */
export function otherNameMessage({ source, table }: CatalogObject, found: TableName, respelt: boolean): string {
  const [has, wanted] = [`${found.schema}.${found.table}`, `${source.schema}.${table}`];
  return respelt
    ? `Its name has changed in letter case, and its table is ${has}. Extract its source, and load it.`
    : `Its table is called ${has} until the next load renames it to ${wanted}, as "naming" has changed. Load it.`;
}

/** For one who has not found the object's table. */
export async function refuseOtherTableName(session: Session, object: CatalogObject): Promise<void> {
  if (!(await session.query(`select to_regclass('_tidemark.owners') as found`)).rows[0]?.found) return;
  const former = await formerTable(session, object);
  const found = former ?? (await formerSpelling(session, object, []));
  if (!found) return;
  throw new Failure(`${object.name}: ${otherNameMessage(object, found, !former)}`, {
    detail: { code: 'load-needed', object: object.name },
  });
}

/** Where the object's table and state are now. */
export async function presentTable(session: Session, object: CatalogObject): Promise<TableName> {
  return (await formerTable(session, object)) ?? { schema: object.source.schema, table: object.table };
}

/** The caller holds the locks of both names, and no table has the new one. */
export async function moveState(session: Session, object: string, from: TableName, to: TableName): Promise<void> {
  const where = 'where target_schema = $1 and target_table = $2';
  for (const state of BY_TABLE) {
    await session.query(`delete from _tidemark.${state} ${where}`, [to.schema, to.table]);
    await session.query(`update _tidemark.${state} set target_table = $3 ${where}`, [
      from.schema,
      from.table,
      to.table,
    ]);
  }
  // The run has recorded the new owner already.
  await removeOwner(session, { ...from, object });
}
