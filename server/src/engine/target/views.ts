/** PostgreSQL will not retype a column that a view uses, so such views are dropped and made again as they were. */
import { DatabaseFailure } from '../../db/common/database-failure';
import type { Session } from '../../db/common/session';
import { Failure } from '../../protocol/failure';
import type { Script } from './script';

/** A column of a quoted and qualified table, or else a view that the caller defines anew. */
export interface Changing {
  relation: string;
  column?: string;
  /** A view on the column that does not count. */
  except?: string;
}

interface SavedView {
  name: string;
  kind: 'view' | 'materialized view';
  isOurs: boolean;
  isRedefined: boolean;
  owner: string;
  /** The statements that make it, and those that give it its owner, privileges, comments and the rest. */
  create: string;
  attributes: string[];
}

/** Each view that is one of `$1` or depends on one, with its longest distance from there. */
const DEPENDENT_VIEWS = `
  with recursive changing as (
    select relation::regclass::oid, "column", to_regclass("except")::oid as excepted
    from jsonb_to_recordset($1) as given (relation text, "column" text, "except" text)),
  dependent (view, path) as (
    select relation, array[relation] from changing where "column" is null
    union
    select r.ev_class, array[r.ev_class] from changing
    join pg_attribute a on a.attrelid = relation and a.attname = "column"
    join pg_depend d on d.refclassid = 'pg_class'::regclass and d.refobjid = relation and d.refobjsubid = a.attnum
    join pg_rewrite r on d.classid = 'pg_rewrite'::regclass and r.oid = d.objid and r.ev_type = '1'
    where r.ev_class is distinct from excepted
    union
    select r.ev_class, path || r.ev_class from dependent
    join pg_depend d on d.refclassid = 'pg_class'::regclass and d.refobjid = view
    join pg_rewrite r on d.classid = 'pg_rewrite'::regclass and r.oid = d.objid
    where r.ev_class <> all (path) and r.ev_type = '1')
  select view, max(cardinality(path)) as depth, view in (select relation from changing) as redefined
  from dependent group by 1`;

const GRANTEE = `case grantee when 0 then 'public' else grantee::regrole::text end`;
const GRANT_TO = `${GRANTEE} || case when is_grantable then ' with grant option' else '' end`;

/** Queries for the statements that restore what the view `c`, called `v.name`, has beside its definition. */
const ATTRIBUTES = [
  `select format('alter %s %s set (%s)', v.kind, v.name, string_agg(format('%I = %L', option_name, option_value), ', '))
   from pg_options_to_table(c.reloptions) having count(*) > 0`,
  `select format('alter view %s alter %I set default %s', v.name, attname, pg_get_expr(adbin, adrelid))
   from pg_attrdef join pg_attribute on attrelid = adrelid and attnum = adnum where adrelid = c.oid`,
  `select pg_get_triggerdef(oid) from pg_trigger where tgrelid = c.oid`,
  `select pg_get_ruledef(oid) from pg_rewrite where ev_class = c.oid and ev_type <> '1'`,
  `select pg_get_indexdef(indexrelid) from pg_index where indrelid = c.oid`,
  `select format('comment on %s %s is %L', replace(o.type, v.kind || ' column', 'column'), o.identity, description)
   from pg_description, pg_identify_object(classoid, objoid, objsubid) o
   where (classoid, objoid) in (
     select 'pg_class'::regclass, c.oid
     union all select 'pg_class'::regclass, indexrelid from pg_index where indrelid = c.oid
     union all select 'pg_trigger'::regclass, oid from pg_trigger where tgrelid = c.oid
     union all select 'pg_rewrite'::regclass, oid from pg_rewrite where ev_class = c.oid)`,
  // Default privileges apply to a new view, and may give what the old one did not.
  `select distinct format('revoke all on %s from %s', v.name, ${GRANTEE})
   from pg_default_acl, aclexplode(defaclacl) where defaclobjtype = 'r' and grantee <> c.relowner
     and grantee <> quote_ident(current_user)::regrole`,
  `select format('alter %s %s owner to %s', v.kind, v.name, c.relowner::regrole)`,
  `select format('refresh materialized view %s', v.name) where c.relkind = 'm' and c.relispopulated`,
  `select format('grant %s on %s to %s', privilege_type, v.name, ${GRANT_TO})
   from aclexplode(c.relacl) where grantee <> c.relowner`,
  `select format('grant %s (%I) on %s to %s', privilege_type, attname, v.name, ${GRANT_TO})
   from pg_attribute, aclexplode(attacl) where attrelid = c.oid`,
];

/** The names of the views that keep a column from being dropped, as a list; undefined when there is none. */
export async function viewsUsing(script: Script, column: Changing): Promise<string | undefined> {
  const row = await script.ask(
    `select string_agg(view::regclass::text, ', ' order by depth, view) as views from (${DEPENDENT_VIEWS}) d`,
    [JSON.stringify([column])],
  );
  return row?.views ?? undefined;
}

/**
 * Drops the views that stand in the way of a change, and answers with the function that makes them again. `why` is a
 * sentence on the change, for when that cannot be done.
 */
export async function setViewsAside(script: Script, changing: Changing[], why: string): Promise<() => Promise<void>> {
  const views = changing.length > 0 ? await saveViews(script, changing) : [];
  const refusal = (view: SavedView, cause: string): string =>
    `${why} The view ${view.name} depends on that, and ${cause} Drop the view, run this again, and create it anew. ` +
    'Nothing was changed.';
  const foreign = views.find(({ isOurs }) => !isOurs);
  if (foreign) {
    throw new Failure(
      refusal(foreign, `only its owner ${foreign.owner}, or a member of that role, can make it again.`),
    );
  }
  const run = async (view: SavedView, statement: string): Promise<void> => {
    try {
      await script.run(statement);
    } catch (error) {
      if (!(error instanceof DatabaseFailure)) throw error;
      throw new DatabaseFailure(refusal(view, `can't be made again. ${error.message}`), error.code, { cause: error });
    }
  };
  for (const view of views.toReversed()) await run(view, `drop ${view.kind} ${view.name}`);
  return async () => {
    for (const view of views) {
      if (!view.isRedefined) await run(view, view.create);
      for (const statement of view.attributes) await run(view, statement);
    }
  };
}

/** In the order in which they can be made. */
async function saveViews(script: Script, changing: Changing[]): Promise<SavedView[]> {
  const { rows } = await script.session.query<{ saved: string }>(
    `select json_build_object(
       'name', v.name, 'kind', v.kind, 'owner', c.relowner::regrole::text, 'isOurs', pg_has_role(c.relowner, 'usage'),
       'isRedefined', d.redefined,
       'create', format('create %s %s%s as %s%s', v.kind, v.name,
         (select format(' tablespace %I', spcname) from pg_tablespace where oid = c.reltablespace),
         rtrim(pg_get_viewdef(c.oid), ';'), case c.relkind when 'm' then ' with no data' end),
       'attributes', ${ATTRIBUTES.map((query) => `array(${query})`).join(' || ')}) as saved
     from (${DEPENDENT_VIEWS}) d join pg_class c on c.oid = d.view,
       lateral (select c.oid::regclass::text as name,
         case c.relkind when 'm' then 'materialized view' else 'view' end as kind) v
     order by d.depth, c.oid`,
    [JSON.stringify(changing)],
  );
  return rows.map(({ saved }) => JSON.parse(saved) as SavedView);
}

/** Whether something of that name is a view that reads `table`. Both are quoted and qualified. */
export async function isViewOf(session: Session, view: string, table: string): Promise<boolean> {
  const { count } = await session.query(
    `select from pg_rewrite r join pg_class v on v.oid = r.ev_class and v.relkind = 'v'
     join pg_depend d on d.classid = r.tableoid and d.objid = r.oid
     where v.oid = to_regclass($1) and d.refobjid = $2::regclass limit 1`,
    [view, table],
  );
  return count > 0;
}
