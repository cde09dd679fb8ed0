import type { Session } from '../../db/common/session';
import { lockForTransaction, lockKey } from '../target/locks';
import { PER_OBJECT } from '../target/sql';
import { CONTROL_MIGRATIONS, MAY_CHANGE } from './control-migrations';
import { applyMigrations, refuseNewerFormat } from './schema';

/** How the target's `_tidemark_control` schema stands to this login. */
export interface Control {
  /** 0 where there is no such schema. */
  version: number;
  mayChange: boolean;
  /** The role `tidemark_admin` exists, but does not own the schema. */
  misowned: boolean;
}

export const NOT_A_MEMBER =
  'This login is not a member of the role tidemark_admin, which alone may change levels or locks.';

const FROM_CONTROL = `from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where n.nspname = '_tidemark_control' and c.relname = 'migrations'`;

/** SQL for whether the schema has been set up. */
export const HAS_CONTROL = `exists (select ${FROM_CONTROL})`;

/** Refuses a schema that a newer Tidemark wrote. */
export async function readControl(session: Session): Promise<Control> {
  const { rows } = await session.query(
    `select ${MAY_CHANGE} as may_change, (
       select n.nspowner <> coalesce((select oid from pg_roles where rolname = 'tidemark_admin'), n.nspowner)
       ${FROM_CONTROL}) as misowned`,
    [],
    PER_OBJECT,
  );
  const control = { version: 0, mayChange: rows[0]?.may_change === 't', misowned: rows[0]?.misowned === 't' };
  if (!rows[0]?.misowned) return control;
  const found = await session.query('select max(version) as version from _tidemark_control.migrations');
  const version = Number(found.rows[0]?.version);
  refuseNewerFormat('_tidemark_control', CONTROL_MIGRATIONS, version);
  return { ...control, version };
}

/** One transaction at a time decides on levels. It is taken before any table's lock. */
export function lockControl(session: Session): Promise<void> {
  return lockForTransaction(session, lockKey('control'));
}

/** Sets the schema up as far as this login may, within the caller's transaction and after the state. It takes the lock. */
export async function prepareControl(session: Session): Promise<Control> {
  await lockControl(session);
  const { version, mayChange } = await readControl(session);
  if (mayChange) await migrate(session, version);
  const control = await readControl(session);
  if (!mayChange || (!control.misowned && control.version === version)) return control;
  await session.query(HAND_OVER);
  return readControl(session);
}

async function migrate(session: Session, version: number): Promise<void> {
  if (version === 0) await session.query('create schema if not exists _tidemark_control');
  await applyMigrations(session, '_tidemark_control', CONTROL_MIGRATIONS, version);
  if (version < CONTROL_MIGRATIONS.length) await session.query(REVOKE_WRITES);
}

/** The creator's default privileges can have given other roles the right to write. */
const REVOKE_WRITES = `do $$ declare statement text; begin
  for statement in
    select distinct format('revoke insert, update, delete, truncate, references, trigger on %s from %s', c.oid::regclass,
      case grantee when 0 then 'public' else grantee::regrole::text end)
    from pg_class c, aclexplode(c.relacl)
    where c.relnamespace = '_tidemark_control'::regnamespace and c.relkind = 'r' and grantee <> c.relowner
    union
    select format('revoke create on schema _tidemark_control from %s',
      case grantee when 0 then 'public' else grantee::regrole::text end)
    from pg_namespace n, aclexplode(n.nspacl) where nspname = '_tidemark_control' and grantee <> n.nspowner
  loop execute statement; end loop;
end $$`;

/** All or nothing: a member who lacks the present owner's rights leaves it to one who has them. */
const HAND_OVER = `do $$ declare statement text; begin
  if to_regrole('tidemark_admin') is null then return; end if;
  alter schema _tidemark_control owner to tidemark_admin;
  for statement in
    select format('alter table %s owner to tidemark_admin', oid::regclass) from pg_class
    where relnamespace = '_tidemark_control'::regnamespace and relkind = 'r'
    union all
    select format('alter function %s owner to tidemark_admin', oid::regprocedure) from pg_proc
    where pronamespace = '_tidemark_control'::regnamespace
  loop execute statement; end loop;
exception when insufficient_privilege then null;
end $$`;
