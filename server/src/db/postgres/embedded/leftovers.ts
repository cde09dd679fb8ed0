/**
 * The files of work that a kill or a cancellation cut short. A server's postmaster removes the temporary ones, but there
 * is none here, and nothing in PostgreSQL removes those of a table whose creation never committed.
 */
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Thread } from './thread';

/** Lower numbers belong to the files that a database is born with. */
const FIRST_USER_NUMBER = 16384;
/** A relation's number, with a mark before it if it is temporary, and its fork and segment after it. */
const RELATION_FILE = /^(t\d+_)?(\d+)(?:_[a-z]+)?(?:\.\d+)?$/;

const FILES_IN_USE = `
  select d.oid, string_agg(pg_catalog.pg_relation_filenode(c.oid)::text, ',')
  from pg_catalog.pg_class c, pg_catalog.pg_database d where d.datname = pg_catalog.current_database() group by d.oid`;

/** Ask before the database is opened. */
export function wasInterrupted(folder: string): boolean {
  return existsSync(join(folder, 'postmaster.pid'));
}

/** Call it once the database has recovered, and before anyone uses it. */
export async function removeLeftovers(thread: Thread, folder: string): Promise<void> {
  const { rows } = await thread.ask({ type: 'runAll', sql: FILES_IN_USE });
  const [database, numbers] = rows[0] ?? [];
  if (!database || !numbers) return;
  const inUse = new Set(numbers.split(','));
  const isLeftOver = (name: string): boolean => {
    const [, temporary, number] = RELATION_FILE.exec(name) ?? [];
    if (number === undefined) return false;
    return temporary !== undefined || (Number(number) >= FIRST_USER_NUMBER && !inUse.has(number));
  };
  const relations = join(folder, 'base', database);
  for (const name of readdirSync(relations).filter(isLeftOver)) rmSync(join(relations, name), { force: true });
  rmSync(join(folder, 'base', 'pgsql_tmp'), { recursive: true, force: true });
}
