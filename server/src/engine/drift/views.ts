import type { Script } from '../load/script';

/** The names of the views that keep a column from being changed or dropped, as a list; undefined when there is none. */
export async function viewsUsing(script: Script, table: string, column: string): Promise<string | undefined> {
  const row = await script.ask(
    `select string_agg(distinct r.ev_class::regclass::text, ', ') as views
     from pg_depend d
     join pg_rewrite r on r.oid = d.objid and d.classid = 'pg_rewrite'::regclass
     join pg_attribute a on a.attrelid = d.refobjid and a.attnum = d.refobjsubid
     where d.refobjid = $1::regclass and a.attname = $2`,
    [table, column],
  );
  return row?.views ?? undefined;
}
