import type { Script } from '../../load/script';
import { attempt } from './attempt';

/** The tables whose changes go to logical replication's subscribers. */
export const PUBLISHED = 'select relid from pg_publication, pg_get_publication_tables(pubname::text)';

export async function isPublished(script: Script, table: string): Promise<boolean> {
  return (await script.ask(`select where $1::regclass in (${PUBLISHED})`, [table])) !== undefined;
}

/** A published table refuses updates and deletes unless something names its rows. With no primary key, the whole row does. */
export async function giveReplicaIdentity(script: Script, table: string): Promise<void> {
  const lacksIdentity = await script.ask(
    `select from pg_class c where oid = $1::regclass and relreplident = 'd'
       and not exists (select from pg_index where indrelid = c.oid and indisprimary)`,
    [table],
  );
  if (lacksIdentity) await attempt(script, `alter table ${table} replica identity full`);
}
