/** The tables that hold an object's rows: its own, its partitions and inheriting tables, and those under a view. */
import { quoteText } from '../../../sql/quote';
import type { ObjectMetadata, ObjectName } from '../../common/metadata';
import { relationsOf } from '../../common/queries';
import type { Value } from '../../common/session';
import type { SourceClock } from '../../common/source';
import { tableOf } from './read-statement';

/**
 * The common table expression `name`, with the oids of the recursive one, `found`. The planner expects thousands of rows
 * of a recursion, and would scan whole catalogs to join them. Of an array it expects ten, and looks each up.
 */
export function asFewOids(name: string, found: string): string {
  return `${name} (oid) as (select pg_catalog.unnest(array(select oid from ${found})))`;
}

/** A common table expression, `involved`, with the oids of the relation `root` and of all that are under it. */
export function involvedRelations(root: string): string {
  return `with recursive reached (oid) as (
      select ${root}
      union
      select below.oid from reached i, lateral (
        select inhrelid as oid from pg_catalog.pg_inherits where inhparent = i.oid
        union all
        select d.refobjid from pg_catalog.pg_class v
        join pg_catalog.pg_rewrite r on r.ev_class = v.oid
        join pg_catalog.pg_depend d on d.classid = r.tableoid and d.objid = r.oid and d.refclassid = v.tableoid
        where v.oid = i.oid and v.relkind = 'v'
      ) below
    ), ${asFewOids('involved', 'reached')}`;
}

const CAUSES = {
  foreign: 'it reads a foreign table',
  materialized: 'it reads a materialized view',
  computed: 'it reads a view that calls a function',
  calling: 'its query calls a function',
  subscribed: 'logical replication writes its rows',
};

/**
 * One row, for `baseTableFacts`. `table` is SQL for the object's name.
 * Citus and TimescaleDB keep rows where `xmin` can't be asked for.
 */
export function baseTablesQuery(object: ObjectMetadata, table = quoteText(tableOf(object))): string {
  const root = `pg_catalog.to_regclass(${table})::pg_catalog.oid`;
  const isQuery = object.kind === 'query';
  return `${involvedRelations(isQuery ? oidsOf(relationsOf(object)) : root)}
    select pg_catalog.bool_or(c.relkind = 'f') as foreign, pg_catalog.bool_or(c.relkind = 'm') as materialized,
      pg_catalog.bool_or(c.relkind = 'v' and exists (
        select from pg_catalog.pg_rewrite r join pg_catalog.pg_depend d on d.classid = r.tableoid and d.objid = r.oid
        where r.ev_class = c.oid and d.refclassid = 'pg_catalog.pg_proc'::pg_catalog.regclass)) as computed,
      ${object.query?.callsFunctions === true} as calling,
      pg_catalog.bool_or(exists (select from pg_catalog.pg_subscription_rel where srrelid in (
          select c.oid union all select relid from pg_catalog.pg_partition_ancestors(c.oid))))
        or exists (select from pg_catalog.pg_replication_origin where roname !~ '^pg_') as subscribed,
      pg_catalog.json_object_agg(c.oid, c.relfilenode) filter (where c.relkind = 'r') as files,
      case when ${!isQuery} and pg_catalog.bool_and(c.relkind = 'p' or c.relkind = 'r' and c.relam = 2)
        and pg_catalog.has_table_privilege(${root}, 'select')
        and not exists (select from pg_catalog.pg_extension where extname in ('citus', 'timescaledb'))
        then pg_catalog.pg_snapshot_xmin(pg_catalog.pg_current_snapshot()) end as horizon
    from involved i join pg_catalog.pg_class c on c.oid = i.oid`;
}

/** Not by `to_regclass`, which fails for a schema that the login reaches only through a view. */
function oidsOf(relations: ObjectName[]): string {
  const names = relations.map(({ schema = '', name }) => `(${quoteText(schema)}, ${quoteText(name)})`);
  return `c.oid from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace
    where ${names.length > 0 ? `(n.nspname, c.relname) in (${names.join(', ')})` : 'false'}`;
}

export function baseTableFacts(row: Record<string, Value>): Pick<SourceClock, 'blindSpot' | 'files' | 'horizon'> {
  const cause = Object.entries(CAUSES).find(([name]) => row[name] === 't')?.[1];
  return {
    blindSpot: cause === undefined ? undefined : { cause },
    files: JSON.parse(row.files ?? '{}') as Record<string, string>,
    horizon: row.horizon ?? undefined,
  };
}
