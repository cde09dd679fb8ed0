/** What a PostgreSQL sandbox can repeat of a PostgreSQL table beyond its keys. Each query has a table's `oid`, and JSON as `found`. */

/** SQL for the names of a table's columns, given an array of their numbers. */
export function columnNames(table: string, numbers: string): string {
  return `array(select a.attname from unnest(${numbers}) with ordinality as part (id, n)
    join pg_attribute a on a.attrelid = ${table} and a.attnum = part.id order by part.n)`;
}

/** Of `pg_index` and the index's row `c` in `pg_class`: a B-tree over whole fields and all rows, in their usual order. */
export const IS_PLAIN_INDEX = `indexprs is null and indpred is null and c.relam = (select oid from pg_am where amname = 'btree')
  and 0 = all (indoption::int2[]) and not exists (select from pg_opclass o where o.oid = any (indclass::oid[]) and not opcdefault)`;

/** A check could otherwise have the sandbox's login do anything. Indexes and generated fields are immutable anyway. */
const IS_VOLATILE = `exists (select from regexp_matches(conbin::text, ':(?:op)?funcid (\\d+)', 'g') as called (id)
  join pg_proc p on p.oid = id[1]::oid where provolatile = 'v')`;

export const KEY_RULES = `select indrelid as oid, json_strip_nulls(json_build_object(
    'fields', ${columnNames('indrelid', '(indkey::int2[])[0:indnkeyatts - 1]')},
    'nullsNotDistinct', to_jsonb(i) @> '{"indnullsnotdistinct": true}',
    'deferrable', case when condeferred then 'deferred' when condeferrable then 'immediate' end)) as found
  from pg_index i left join pg_constraint on conindid = indexrelid and contype in ('p', 'u')
  where indisunique and indisvalid and indexprs is null and indpred is null and indrelid >= 16384
    and (condeferrable or to_jsonb(i) @> '{"indnullsnotdistinct": true}')`;

export const DEFINITIONS = `select conrelid as oid,
    json_build_object('kind', 'constraint', 'name', conname, 'text', pg_get_constraintdef(oid)) as found
  from pg_constraint where conrelid <> 0 and (contype = 'x' or contype = 'c' and not ${IS_VOLATILE})
  union all
  select indrelid, json_build_object('kind', case when indisunique then 'unique index' else 'index' end, 'name', relname,
    'text', substr(text, strpos(text, indrelid::regclass::text || ' USING ') + length(indrelid::regclass::text) + 1))
  from pg_index join pg_class c on c.oid = indexrelid, pg_get_indexdef(indexrelid) as text
  where indisvalid and not indisexclusion and indrelid >= 16384
    and case when indisunique then indexprs is not null or indpred is not null else not (${IS_PLAIN_INDEX}) end`;

export const GENERATED = `select attrelid as oid,
    json_build_object('field', attname, 'expression', pg_get_expr(adbin, adrelid), 'portable', true) as found
  from pg_attribute join pg_attrdef on adrelid = attrelid and adnum = attnum where attgenerated <> '' and not attisdropped`;

export const OWN_TYPES = `select attrelid as oid, json_strip_nulls(json_build_object('field', attname, 'name', t.typname,
    'qualified', format_type(t.oid, null), 'isArray', atttypid <> t.oid,
    'labels', case when typtype = 'e' then array(select enumlabel from pg_enum where enumtypid = t.oid order by enumsortorder) end)) as found
  from pg_type t, unnest(array[t.oid, typarray]) as used (type) join pg_attribute on atttypid = used.type
  where (typtype = 'e' or typtype = 'b' and typname = 'citext') and not attisdropped`;

export const OTHERS = `select oid, to_json(what) as found from (
    select tgrelid, 'the trigger ' || tgname from pg_trigger where not tgisinternal
    union all select ev_class, 'the rule ' || rulename from pg_rewrite where ev_type <> '1'
    union all select polrelid, 'the policy ' || polname from pg_policy
    union all select conrelid, 'the check ' || conname from pg_constraint where contype = 'c' and ${IS_VOLATILE}
    union all select coalesce(f.adrelid, d.refobjid), format('the step of the sequence %s', seqrelid::regclass) from pg_sequence
      join pg_depend d on d.classid = 'pg_attrdef'::regclass and d.refobjid = seqrelid or d.objid = seqrelid and deptype = 'i'
      left join pg_attrdef f on f.tableoid = d.classid and f.oid = d.objid where seqincrement <> 1
    union all select attrelid, format('the domain %s of "%s"', typname, attname) from pg_attribute
      join pg_type t on t.oid = atttypid where typtype = 'd' and t.oid >= 16384 and not attisdropped
  ) as others (oid, what) order by what`;
