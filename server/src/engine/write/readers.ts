/** Gives a source's `readers` the target schema, and takes it from those that have left the list. */
import type { CatalogSource } from '../../catalog/model/model';
import { DatabaseFailure } from '../../db/common/database-failure';
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import { quoteName } from '../../sql/quote';
import { lockForTransaction, lockKey } from '../target/locks';

interface Grant {
  source: string;
  schema: string;
  role: string;
}

const ROLE_OID = `case $2::text when 'public' then 0 else (select oid from pg_roles where rolname = $2) end`;

/** Another login's tables are not Tidemark's to give away. */
const OWN_TABLES = `pg_class c join pg_namespace n on n.oid = relnamespace
  where nspname = $1 and relkind in ('r', 'p', 'v', 'm', 'f') and pg_has_role(relowner, 'usage')`;

const holds = (acl: string, privilege: string): string =>
  `exists (select from aclexplode(${acl}) where grantee = ${ROLE_OID} and privilege_type = '${privilege}')`;

/** In the caller's transaction. Answers with the reason for each source whose readers can't be served. */
export async function followReaders(session: Session, sources: CatalogSource[]): Promise<Map<string, Failure>> {
  const { rows: recorded } = await session.query<Grant>(
    'select source, target_schema as schema, role from _tidemark.readers',
  );
  const refusals = new Map<string, Failure>();
  for (const { name, schema, readers } of sources) {
    const own = recorded.filter(({ source }) => source === name);
    if (own.length + readers.length === 0) continue;
    await lockForTransaction(session, lockKey('readers'));
    await session.query('savepoint readers');
    try {
      for (const grant of own)
        if (grant.schema !== schema || !readers.includes(grant.role)) await revoke(session, grant);
      for (const role of readers) await grant(session, { source: name, schema, role });
    } catch (error) {
      if (!(error instanceof Failure) || (error instanceof DatabaseFailure && error.code !== '42501')) throw error;
      await session.query('rollback to readers');
      refusals.set(
        name,
        new Failure(`Its "readers" can't be given the schema ${schema}. ${error.message}`, { cause: error }),
      );
    }
  }
  return refusals;
}

async function grant(session: Session, wanted: Grant): Promise<void> {
  const { source, schema, role } = wanted;
  const access = await readAccess(session, wanted);
  if (!access.hasRole)
    throw new Failure(`The target has no role ${role}. Create it, or correct its spelling, letter case included.`);
  if (!access.hasSchema) return;
  const [place, grantee] = [quoteName(schema), granteeOf(role)];
  if (!access.mayUse) {
    await session.query(`grant usage on schema ${place} to ${grantee}`);
    // PostgreSQL only warns of a grant that has no effect.
    if (!(await readAccess(session, wanted)).mayUse) throw new Failure(`Have its owner grant USAGE on it to ${role}.`);
  }
  if (!access.readsLater)
    await session.query(`alter default privileges in schema ${place} grant select on tables to ${grantee}`);
  if (access.unread !== null) await session.query(`grant select on ${access.unread} to ${grantee}`);
  await session.query('insert into _tidemark.readers values ($1, $2, $3) on conflict do nothing', [
    source,
    schema,
    role,
  ]);
}

async function revoke(session: Session, former: Grant): Promise<void> {
  const { source, schema, role } = former;
  await session.query('delete from _tidemark.readers where (source, target_schema, role) = ($1, $2, $3)', [
    source,
    schema,
    role,
  ]);
  const others = await session.query('select from _tidemark.readers where (target_schema, role) = ($1, $2)', [
    schema,
    role,
  ]);
  const access = await readAccess(session, former);
  if (others.count > 0 || !access.hasRole || !access.hasSchema) return;
  const [place, grantee] = [quoteName(schema), granteeOf(role)];
  if (access.read !== null) await session.query(`revoke select on ${access.read} from ${grantee}`);
  await session.query(`alter default privileges in schema ${place} revoke select on tables from ${grantee}`);
  await session.query(`revoke usage on schema ${place} from ${grantee}`);
}

function granteeOf(role: string): string {
  return role === 'public' ? role : quoteName(role);
}

interface Access extends Record<'hasRole' | 'hasSchema' | 'mayUse' | 'readsLater', boolean> {
  /** Lists of quoted names. */
  read: string | null;
  unread: string | null;
}

async function readAccess(session: Session, { schema, role }: Grant): Promise<Access> {
  const tables = (condition: string): string =>
    `(select string_agg(c.oid::regclass::text, ', ') from ${OWN_TABLES} and ${condition})`;
  const { rows } = await session.query<{ access: string }>(
    `select json_build_object('hasRole', ${ROLE_OID} is not null, 'hasSchema', s.oid is not null,
       'mayUse', s.nspowner = ${ROLE_OID} or ${holds('s.nspacl', 'USAGE')},
       'readsLater', exists (select from pg_default_acl where defaclnamespace = s.oid and defaclobjtype = 'r'
         and defaclrole = quote_ident(current_user)::regrole and ${holds('defaclacl', 'SELECT')}),
       'read', ${tables(`relowner <> ${ROLE_OID} and ${holds('relacl', 'SELECT')}`)},
       'unread', ${tables(`not ${holds('relacl', 'SELECT')}`)}) as access
     from (values (1)) as one left join pg_namespace s on s.nspname = $1`,
    [schema, role],
  );
  return JSON.parse(rows[0]?.access ?? '') as Access;
}
