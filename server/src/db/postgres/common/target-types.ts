/** Built-in types whose binary form means the same in every database. */
const PORTABLE_TYPES = `bool bytea char name text bpchar varchar int2 int4 int8 oid float4 float8 numeric
  date time timetz timestamp timestamptz interval uuid json jsonb jsonpath xml bit varbit inet cidr macaddr macaddr8
  point line lseg box path polygon circle tsvector tsquery pg_lsn
  int4range int8range numrange daterange tsrange tstzrange
  int4multirange int8multirange nummultirange datemultirange tsmultirange tstzmultirange`;

/**
 * Gives `target_type` for each `(type, typmod)` of a preceding query named `used`. It peels domains and one level of
 * array; what is left is kept if it is portable, and otherwise becomes text. `money` is a number whose text and scale
 * would change with the target's locale, so it becomes `numeric`.
 */
export const TARGET_TYPES = `
  peeled (type, typmod, base, base_typmod, is_array, depth) as (
    select type, typmod, type, typmod, false, 0 from used
    union all
    select p.type, p.typmod,
      case when t.typtype = 'd' then t.typbasetype else t.typelem end,
      case when t.typtype = 'd' then t.typtypmod else p.base_typmod end,
      p.is_array or t.typtype <> 'd', p.depth + 1
    from peeled p join pg_type t on t.oid = p.base
    where t.typtype = 'd' or not p.is_array and t.oid = (select e.typarray from pg_type e where e.oid = t.typelem)
  ),
  target_types as (
    select distinct on (p.type, p.typmod) p.type, p.typmod,
      case
        when t.oid = 'money'::regtype then 'numeric'
        when t.typnamespace = 'pg_catalog'::regnamespace
          and t.typname = any ('{${PORTABLE_TYPES.split(/\s+/).join(',')}}') then format_type(t.oid, p.base_typmod)
        else 'text'
      end || case when p.is_array then '[]' else '' end as target_type
    from peeled p join pg_type t on t.oid = p.base
    order by p.type, p.typmod, p.depth desc
  )`;
