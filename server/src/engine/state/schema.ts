/** How both of Tidemark's schemas in a target keep their format's version. */
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import { quoteName } from '../../sql/quote';
import { lockForTransaction, lockKey } from '../target/locks';
import { MIGRATIONS } from './migrations';

type OwnSchema = '_tidemark' | '_tidemark_control';
type Migrations = readonly (readonly string[])[];

export function refuseNewerFormat(schema: OwnSchema, migrations: Migrations, version: number): void {
  if (version > migrations.length) {
    throw new Failure(
      `The target's ${schema} schema has format version ${version}, which is newer than this Tidemark knows ` +
        `(${migrations.length}). Upgrade Tidemark; nothing was changed.`,
    );
  }
}

/** Takes a schema that exists from `version` to the latest. The caller holds the schema's lock. */
export async function applyMigrations(
  session: Session,
  schema: OwnSchema,
  migrations: Migrations,
  version: number,
): Promise<void> {
  if (version === 0) {
    await session.query(
      `create table ${schema}.migrations (version integer primary key, applied_at timestamptz not null default now())`,
    );
  }
  for (const [index, statements] of migrations.entries()) {
    if (index < version) continue;
    for (const statement of statements) await session.query(statement);
    await session.query(`insert into ${schema}.migrations (version) values ($1)`, [String(index + 1)]);
  }
}

/** The version of the target's state; 0 where there is none. Refuses one that a newer Tidemark wrote. */
export async function stateVersion(session: Session, migrations = MIGRATIONS): Promise<number> {
  // Not to_regclass: its cache can predate a schema that another run made while this one waited for the lock.
  const found = await session.query(
    `select exists (
       select from pg_class c join pg_namespace n on n.oid = c.relnamespace
       where n.nspname = '_tidemark' and c.relname = 'migrations') as has_state`,
  );
  if (found.rows[0]?.has_state !== 't') return 0;
  const { rows } = await session.query('select coalesce(max(version), 0) as version from _tidemark.migrations');
  const version = Number(rows[0]?.version);
  refuseNewerFormat('_tidemark', migrations, version);
  return version;
}

/**
 * Brings the state up to date and creates the missing `schemas`, within the caller's transaction. It takes a lock
 * only when there is something to do, because `IF NOT EXISTS` races and asks for a privilege that may not be needed.
 */
export async function prepareTarget(session: Session, schemas: string[], migrations = MIGRATIONS): Promise<void> {
  const wanted = [...new Set(['_tidemark', ...schemas])];
  const current = (await stateVersion(session, migrations)) === migrations.length;
  if (current && (await missingSchemas(session, wanted)).length === 0) return;

  await lockForTransaction(session, lockKey('state'));
  for (const schema of await missingSchemas(session, wanted)) await session.query(`create schema ${quoteName(schema)}`);
  await applyMigrations(session, '_tidemark', migrations, await stateVersion(session, migrations));
}

async function missingSchemas(session: Session, schemas: string[]): Promise<string[]> {
  const { rows } = await session.query<{ name: string }>(
    `select name from jsonb_array_elements_text($1) as wanted (name)
     where not exists (select from pg_namespace where nspname = wanted.name::name)`,
    [JSON.stringify(schemas)],
  );
  return rows.map((row) => row.name);
}
