/** After a change of `naming`, an object's table has its former name until the next load. */
import { displayName } from '../../catalog/metadata/names';
import type { CatalogObject } from '../../catalog/model/model';
import { tablesUnderOtherNaming } from '../../catalog/model/target-names';
import type { Session } from '../../db/common/session';
import type { TableName } from '../target/inspect-table';
import { readOwnersOf, removeOwner } from './owners';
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
