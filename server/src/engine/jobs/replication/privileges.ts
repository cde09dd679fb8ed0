/** What the login needs in order to deploy, asked first so that the error can name it. */
import type { ReplicatedTable } from '../../../catalog/model/replication';
import type { Session } from '../../../db/common/session';
import { Failure } from '../../../protocol/failure';

/** PostgreSQL lets only a table's owner enable or drop a trigger: the TRIGGER privilege is not enough. */
export async function requireStagingOwner(
  session: Session,
  { staging }: Pick<ReplicatedTable, 'staging'>,
): Promise<void> {
  const { rows } = await session.query<{ login: string; owner: string; table: string; superuser: string }>(
    `with staging as (
       select c.oid from pg_class c join pg_namespace n on n.oid = relnamespace where nspname = $1 and relname = $2)
     select quote_ident(current_user) as login, relowner::regrole as owner, oid::regclass as table,
       (select rolsuper from pg_roles r where r.oid = relowner) as superuser from pg_class
     where oid in (select oid from staging union select relid from staging, pg_partition_tree(oid))
       and not pg_has_role(relowner, 'usage')`,
    [staging.schema, staging.name],
  );
  if (!rows[0]) return;
  const { login, owner, table, superuser } = rows[0];
  const membership = superuser === 't' ? '' : `"grant ${owner} to ${login}" or `;
  throw new Failure(
    `The login ${login} must own the staging table ${table}, or be a member of its owner ${owner}, to set up or remove ` +
      `its triggers; the TRIGGER privilege is not enough. Have an administrator run ${membership}` +
      `"alter table ${table} owner to ${login}". Nothing was changed.`,
  );
}

export async function requireSchemaPrivilege(
  session: Session,
  privilege: 'USAGE' | 'CREATE',
  schemas: string[],
): Promise<void> {
  const { rows } = await session.query<{ login: string; schema: string }>(
    `select quote_ident(current_user) as login, quote_ident(nspname) as schema from pg_namespace
     where $1::jsonb ? nspname and not has_schema_privilege(oid, $2)`,
    [JSON.stringify(schemas), privilege],
  );
  if (!rows[0]) return;
  const { login, schema } = rows[0];
  throw new Failure(
    `The login ${login} lacks the ${privilege} privilege on the schema ${schema}. Have an administrator run ` +
      `"grant ${privilege.toLowerCase()} on schema ${schema} to ${login}". Nothing was changed.`,
  );
}
