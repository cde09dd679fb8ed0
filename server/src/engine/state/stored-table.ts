import type { Session } from '../../db/common/session';
import type { TableName } from '../target/inspect-table';
import { PER_OBJECT } from '../target/sql';
import { HAS_CONTROL } from './control';

/** What the target holds that concerns a table. One look at all of it spares a first load a statement for each. */
export interface StoredTable {
  hasLevels: boolean;
  hasState: boolean;
  hasProfile: boolean;
  /** Something of that name, which need not be a table. */
  hasRelation: boolean;
}

/** Call it with the table's lock held, and in a later statement than the one that took it. */
export async function lookUpTable(session: Session, name: TableName): Promise<StoredTable> {
  const ofTable = 'where target_schema = $1::text and target_table = $2::text';
  const { rows } = await session.query(
    `select ${HAS_CONTROL} as levels,
       exists (select from _tidemark.tables ${ofTable}) as state,
       exists (select from _tidemark.profiles ${ofTable}) as profile,
       exists (select from pg_class c join pg_namespace n on n.oid = c.relnamespace
         where n.nspname = $1::name and c.relname = $2::name) as relation`,
    [name.schema, name.table],
    PER_OBJECT,
  );
  const has = (column: string): boolean => rows[0]?.[column] === 't';
  return { hasLevels: has('levels'), hasState: has('state'), hasProfile: has('profile'), hasRelation: has('relation') };
}
