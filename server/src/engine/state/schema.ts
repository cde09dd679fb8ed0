import type { Session } from '../../db/session';
import { quoteName } from '../../sql/quote';
import { applyMigrations, refuseNewerFormat } from './apply-migrations';
import { lockForTransaction, lockKey } from './locks';
import { MIGRATIONS } from './migrations';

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
