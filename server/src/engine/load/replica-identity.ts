/**
 * PostgreSQL refuses to update or delete the rows of a published table unless it has a replica identity. That is the
 * primary key, so a table without one is given the whole row.
 */
import type { LoadPlan } from './plan';
import type { Script } from './script';

export async function identifyByWholeRow(script: Script, plan: LoadPlan): Promise<void> {
  await script.run(`alter table ${plan.table} replica identity full`);
}

/** Altering a table locks out its readers and takes its owner, so one that is there already is left alone if it can be. */
export async function ensureReplicaIdentity(script: Script, plan: LoadPlan): Promise<void> {
  const lacking = await script.ask(
    `select from pg_class c
     where c.oid = $1::regclass and c.relreplident <> 'f' and pg_get_replica_identity_index(c.oid) is null
       and exists (select from pg_publication p join pg_publication_tables t using (pubname)
         where (p.pubupdate or p.pubdelete) and t.schemaname = $2 and t.tablename = $3)`,
    [plan.table, plan.name.schema, plan.name.table],
  );
  if (lacking) await identifyByWholeRow(script, plan);
}
