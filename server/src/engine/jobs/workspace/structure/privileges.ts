/** What a population needs of the sandbox's login. It only looks, so a dry run finds what would stop a real one. */
import { Failure } from '../../../../protocol/failure';
import { quoteName } from '../../../../sql/quote';
import { inspectTable, type TargetTable } from '../../../target/inspect-table';
import type { Script } from '../../../target/script';
import type { TableDesign } from './design';
import { linksToRebuild, presentLinks } from './foreign-keys';
import { OWN_NAME } from './own-names';

interface Intent {
  /** The connection's name. */
  connection: string;
  overwrite: boolean;
}

const SCHEMA_RIGHTS = `
  select current_user as login, current_database() as database, current_setting('transaction_read_only') as read_only,
    has_database_privilege(current_database(), 'create') as may_add_schema,
    has_schema_privilege(n.oid, 'usage') as may_use, has_schema_privilege(n.oid, 'create') as may_create
  from (select) as one left join pg_namespace n on n.nspname = $1`;

const TABLE_RIGHTS = `
  select pg_has_role(relowner, 'usage') as owns, has_any_column_privilege(oid, 'insert') as may_insert,
    has_table_privilege(oid, 'delete') as may_delete, has_table_privilege(oid, 'update, delete, truncate') as may_lock
  from pg_class where oid = $1`;

export async function refuseMissingPrivileges(
  script: Script,
  schema: string,
  designs: TableDesign[],
  { connection, overwrite }: Intent,
): Promise<void> {
  const rights = (await script.ask(SCHEMA_RIGHTS, [schema])) ?? {};
  if (rights.read_only === 'on') {
    throw new Failure(
      `Connection "${connection}" is read-only: it leads to a standby, or has default_transaction_read_only on. ` +
        'Give the workspace a connection that accepts writes.',
    );
  }
  const missing = new Set<string>();
  const needCreate = (): void => {
    if (rights.may_create === 'f') missing.add(`CREATE on schema ${quoteName(schema)}`);
  };
  if (rights.may_use === 'f') missing.add(`USAGE on schema ${quoteName(schema)}`);
  if (rights.may_use === null && rights.may_add_schema === 'f') {
    missing.add(`CREATE on database ${quoteName(rights.database ?? '')}`);
  }
  const relinked = linksToRebuild(await presentLinks(script, schema), designs, overwrite);
  for (const design of designs) {
    const table = await inspectTable(script.session, { schema, table: design.name });
    if (!table) needCreate();
    if (!table?.isTable) continue;
    const granted = (await script.ask(TABLE_RIGHTS, [table.oid])) ?? {};
    if (granted.may_insert === 'f') missing.add(`INSERT on ${design.table}`);
    if ((overwrite ? granted.may_delete : granted.may_lock) === 'f') missing.add(`DELETE on ${design.table}`);
    const own = overwrite ? table.indexes.filter(({ name }) => OWN_NAME.test(name)) : [];
    if (own.length > 0 && granted.owns === 't') needCreate();
    const isAltered =
      lacksColumns(table, design) ||
      own.some(({ unique }) => !unique) ||
      relinked.some(({ child }) => child.schema === schema && child.name === design.name);
    if (isAltered && granted.owns === 'f') missing.add(`ownership of ${design.table}`);
  }
  if (missing.size === 0) return;
  throw new Failure(
    `Permission denied: to populate schema "${schema}", login "${rights.login}" of connection "${connection}" needs ` +
      `${[...missing].join(', ')}. Have that granted, or use another login.`,
  );
}

function lacksColumns({ columns }: TargetTable, design: TableDesign): boolean {
  return design.columns.some(({ name }) => !columns.some((column) => column.name === name));
}
