/** Asks the server for the views and functions that a query goes through. Any login may see their texts. */
import type { Dependencies } from '../../../sql/trace-query';
import type { NameInSchema } from '../../common/metadata';
import { callsIn, readingFunctions, type Routine } from '../../common/reading-functions';
import { resultOf, type Connection } from './connection';

/** Everything that a database is born with has a lower oid. */
const FIRST_USER_OID = 16384;

// Planning does not look behind a materialized view, so the locks alone would miss some.
const VIEWS = `
  with recursive involved (oid) as (
    select c.oid from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where (n.nspname, c.relname) in (select schema, name from json_to_recordset($1::json) as (schema name, name name))
    union
    select d.refobjid from involved i join pg_rewrite r on r.ev_class = i.oid and r.ev_type = '1'
    join pg_depend d on d.classid = r.tableoid and d.objid = r.oid and d.refclassid = 'pg_class'::regclass
  )
  select n.nspname as schema, c.relname as name, pg_get_viewdef(c.oid) as text
  from involved join pg_class c using (oid) join pg_namespace n on n.oid = c.relnamespace where c.relkind in ('v', 'm')`;

function ofExtension(alias: string): string {
  return `exists (select from pg_depend where classid = ${alias}.tableoid and objid = ${alias}.oid and deptype = 'e')`;
}

// An extension knows none of the user's tables, and compiled code that is not volatile is taken at its word.
const ROUTINES = `
  select p.proname as name, case
      when p.prokind = 'a' then (select string_agg(quote_ident(f.proname) || '()', ' ') from pg_aggregate a
        join pg_proc f on f.oid in (aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn, aggmfinalfn)
        where a.aggfnoid = p.oid)
      when p.provolatile <> 'v' and (l.lanname in ('c', 'internal') or ${ofExtension('p')}) then ''
      when l.lanname in ('sql', 'plpgsql')
        then pg_get_function_arguments(p.oid) || ' ' || coalesce(nullif(p.prosrc, ''), pg_get_functiondef(p.oid))
    end as body
  from pg_proc p join pg_language l on l.oid = p.prolang
  where p.oid >= ${FIRST_USER_OID} and p.proname in (select json_array_elements_text($1::json)::name)`;

// A cast that the server may apply unasked has no sign, so any text can call it.
const OPERATORS = `
  select sign, p.proname as name from (
    select oprname::text as sign, oprcode::oid as code from pg_operator o where oid >= ${FIRST_USER_OID} and not ${ofExtension('o')}
    union all
    select sign, castfunc from pg_cast c, unnest(case castcontext when 'e' then array['::', 'cast'] else array[''] end) as sign
    where oid >= ${FIRST_USER_OID} and not ${ofExtension('c')}
  ) as signs join pg_proc p on p.oid = code`;

/** Call it with only the built-in names on the search path, so that a view's text gives each table's schema. */
export async function dependenciesOf(
  connection: Connection,
  sql: string,
  reads: NameInSchema[],
): Promise<Dependencies> {
  const ask = async <T>(query: string, list?: unknown[]): Promise<T[]> =>
    resultOf<T>(await connection.run(query, list && [JSON.stringify(list)])).rows;
  const lookUp = (names: string[]): Promise<Routine[]> => ask<Routine>(ROUTINES, names);
  const found = await ask<NameInSchema & { text: string }>(VIEWS, reads);
  const views = found.map((view) => ({ ...view, text: view.text.replace(/;\s*$/, '') }));
  const signs = await ask<{ sign: string; name: string }>(OPERATORS);
  const behindSigns = await readingFunctions(
    signs.map(({ name }) => name),
    'postgres',
    lookUp,
  );
  const operators = signs.filter(({ name }) => behindSigns.has(name.toLowerCase()));
  const calls = [sql, ...views.map(({ text }) => text)].flatMap((text) => callsIn(text, 'postgres'));
  const reading = operators.map(({ sign }) => sign);
  return { views, operators, functions: await readingFunctions(calls, 'postgres', lookUp, reading) };
}
