/** Each query covers the whole database, so their number does not grow with the tables. */
import type { Value } from '../../common/session';
import { CHUNKS } from './chunks';
import { TARGET_TYPES } from './target-types';

const LISTED = `${CHUNKS},
listed as (
  select c.oid, n.nspname, c.relname, c.relkind, c.relnamespace,
    c.relkind in ('v', 'f') or c.relrowsecurity and row_security_active(c.oid) as has_definition
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p', 'f', 'v', 'm') and not c.relispartition and c.relpersistence <> 't'
    and n.nspname !~ '^(pg_|_tidemark|information_schema$)' and c.oid not in (select oid from chunks)
)`;

export interface ObjectRow {
  oid: string;
  schema: string;
  name: string;
  relkind: string;
  comment: Value;
  estimate: Value;
  may_use_schema: Value;
  of_extension: string;
  has_chunks: string;
  has_definition: string;
}

// Until a table is first analysed it has no `reltuples`, but the statistics collector may have counted its rows.
export const OBJECTS = `
  with recursive ${LISTED},
  parts (root, oid, relkind) as (
    select oid, oid, relkind from listed
    union all
    select p.root, c.oid, c.relkind
    from parts p join pg_inherits i on i.inhparent = p.oid join pg_class c on c.oid = i.inhrelid
    where p.relkind = 'p' or c.oid in (select oid from chunks)
  ),
  estimates as (
    select p.root, sum(case
      when c.reltuples > 0 then c.reltuples::bigint
      when pg_stat_get_live_tuples(c.oid) > 0 then pg_stat_get_live_tuples(c.oid)
      when c.reltuples = 0 then 0 end) as estimate
    from parts p join pg_class c on c.oid = p.oid
    where p.relkind not in ('p', 'v') group by p.root
  )
  select l.oid, l.nspname as schema, l.relname as name, l.relkind, d.description as comment, e.estimate,
    has_schema_privilege(l.relnamespace, 'usage') as may_use_schema,
    l.relnamespace in (select oid from extension_schemas) as of_extension,
    l.oid in (select parent from chunks) as has_chunks, l.has_definition
  from listed l
  left join estimates e on e.root = l.oid
  left join pg_description d on d.objoid = l.oid and d.classoid = 'pg_class'::regclass and d.objsubid = 0
  order by l.nspname, l.relname`;

export interface FieldRow {
  oid: string;
  id: string;
  name: string;
  type: string;
  target_type: string;
  not_null: string;
  comment: Value;
  may_read: Value;
  /** Of a field that is generated here, or in an heir, whose rows can be read with this table's. */
  expression: Value;
}

// A NOT NULL promises nothing on a foreign table, where it was added as NOT VALID, or where an heir is without it.
export const FIELDS = `
  with recursive ${LISTED},
  heirs (root, oid) as (
    select inhparent, inhrelid from pg_inherits join listed on oid = inhparent where relkind = 'r'
    union
    select root, inhrelid from heirs join pg_inherits on inhparent = oid
  ),
  fields as (
    select a.attrelid, a.attnum, a.attname, a.atttypid, a.atttypmod,
      a.attnotnull and l.relkind <> 'f' and (a.attrelid, a.attnum) not in (
        select conrelid, conkey[1] from pg_constraint where contype = 'n' and not convalidated and conrelid <> 0
      ) and (a.attrelid, a.attname) not in (
        select root, attname from heirs join pg_attribute on attrelid = oid where not attnotnull
      ) as not_null
    from listed l join pg_attribute a on a.attrelid = l.oid where a.attnum > 0 and not a.attisdropped
  ),
  expressions as (
    select root, attname, string_agg(pg_get_expr(adbin, adrelid), ', ') as expression
    from (select oid as root, oid from listed union all select root, oid from heirs) tables
    join pg_attribute on attrelid = tables.oid and attgenerated <> ''
    join pg_attrdef on adrelid = attrelid and adnum = attnum group by root, attname
  ),
  used as (select distinct atttypid as type, atttypmod as typmod from fields),
  ${TARGET_TYPES}
  select f.attrelid as oid, f.attnum as id, f.attname as name, format_type(f.atttypid, f.atttypmod) as type,
    t.target_type, f.not_null, d.description as comment,
    has_column_privilege(f.attrelid, f.attnum, 'select') as may_read,
    e.expression
  from fields f
  left join expressions e on e.root = f.attrelid and e.attname = f.attname
  join target_types t on t.type = f.atttypid and t.typmod = f.atttypmod
  left join pg_description d on d.objoid = f.attrelid and d.classoid = 'pg_class'::regclass and d.objsubid = f.attnum
  order by f.attrelid, f.attnum`;

export interface KeyRow {
  oid: string;
  is_primary: string;
  /** The ids of the key's fields, separated by spaces. */
  ids: string;
}

export const KEYS = `
  select i.indrelid as oid, i.indisprimary as is_primary,
    array_to_string((i.indkey::int2[])[0:i.indnkeyatts - 1], ' ') as ids
  from pg_index i join pg_class c on c.oid = i.indexrelid
  where i.indisunique and i.indisvalid and i.indpred is null and i.indexprs is null
  order by i.indisprimary desc, c.relname`;

export interface ParentRow {
  oid: string;
  schema: string;
  name: string;
}

export const PARENTS = `
  select i.inhrelid as oid, n.nspname as schema, c.relname as name
  from pg_inherits i join pg_class c on c.oid = i.inhparent join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'f')
  order by i.inhseqno`;

export interface DefinitionRow {
  oid: string;
  definition: string;
}

// A digest of what decides an object's rows: views, their functions, where a foreign table leads, and row security.
export const DEFINITIONS = `
  with recursive ${LISTED},
  uses as (
    select r.ev_class as oid, d.refclassid, d.refobjid
    from pg_rewrite r join pg_class v on v.oid = r.ev_class and v.relkind = 'v'
    join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid
    where r.ev_type = '1'
  ),
  involved (root, oid) as (
    select oid, oid from listed where has_definition
    union
    select root, refobjid from involved join uses using (oid) where refclassid = 'pg_class'::regclass
  ),
  parts (oid, digest) as materialized (
    select ev_class, hashtextextended(ev_action::text, 0) from pg_rewrite
    where ev_type = '1' and ev_class in (select oid from involved)
    union
    select u.oid, hashtextextended((to_jsonb(p) - 'proacl' - 'proowner')::text, 0)
    from uses u join pg_proc p on p.oid = u.refobjid
    where refclassid = 'pg_proc'::regclass and u.oid in (select oid from involved)
    union
    select ftrelid, hashtextextended(concat(ftoptions, srvoptions), 0)
    from pg_foreign_table join pg_foreign_server s on s.oid = ftserver
    union
    select c.oid, hashtextextended(concat(current_user, polpermissive, polroles, polqual), 0)
    from pg_class c left join pg_policy on polrelid = c.oid where relrowsecurity and row_security_active(c.oid)
  )
  select root as oid, sum(digest) as definition from involved join parts using (oid) group by root`;

export interface LoginRow {
  login: string;
  timezone: string;
}

export const LOGIN = `select current_user as login, reset_val as timezone from pg_settings where name = 'TimeZone'`;
