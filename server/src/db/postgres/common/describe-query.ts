/** Asks the server what a query gives and reads, without fetching a row of it. */
import { Failure } from '../../../protocol/failure';
import { namesIn } from '../../../sql/parse-query';
import type { DescribedQuery, FieldMetadata, NameInSchema } from '../../common/metadata';
import { refuseBadColumns } from '../../common/queries';
import { resultOf, type Connection } from './connection';
import { dependenciesOf } from './dependencies';
import { BUILT_INS_ONLY } from './settings';
import { TARGET_TYPES } from './target-types';

/** The built-in functions that are volatile only because their results vary. */
const HARMLESS = String.raw`^(random(_normal)?|array_(sample|shuffle)|clock_timestamp|timeofday|gen_random_uuid|uuidv\d|pg_sleep\w*|pg_\w+_size|pg_is_in_recovery|pg_xact_commit_timestamp|pg_partition_\w+)$`;

const FUNCTIONS = `
  select p.proname as name, p.provolatile = 'v' and not (built_in and p.proname ~ '${HARMLESS}') as may_write,
    case when not built_in then hashtextextended((to_jsonb(p) - 'proacl' - 'proowner')::text, 0) end as digest
  from pg_proc p, lateral (select p.pronamespace = 'pg_catalog'::regnamespace as built_in) as origin
  where 'internal'::regtype <> all (p.proargtypes) and p.prokind <> 'p'
    and (p.proname in (select json_array_elements_text($1::json)::name)
      or p.proname in (select json_array_elements_text($2::json)::name)
        and p.pronargs > 0 and p.pronargs - p.pronargdefaults <= 1)
  order by p.oid`;

const TYPES = `
  with recursive given as (
    select place, (pair ->> 0)::oid as type, (pair ->> 1)::integer as typmod
    from json_array_elements($1::json) with ordinality as pairs (pair, place)
  ),
  used as (select distinct type, typmod from given),
  ${TARGET_TYPES}
  select format_type(type, typmod) as type, target_type from given join target_types using (type, typmod) order by place`;

// Planning a query locks all that it reads, through views too. Which heirs it locks depends on its values.
const READ = `
  with locked as (select relation from pg_locks where pid = pg_backend_pid() and locktype = 'relation')
  select n.nspname as schema, c.relname as name from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.oid in (select relation from locked) and c.relkind in ('r', 'p', 'f', 'v', 'm')
    and n.nspname !~ '^(pg_|information_schema$)'
    and not exists (select from pg_inherits where inhrelid = c.oid and inhparent in (select relation from locked))
  order by 1, 2`;

/** Call it inside a read-only transaction of its own. */
export async function describeQuery(connection: Connection, sql: string): Promise<DescribedQuery> {
  await connection.runAll(`set local search_path = ${BUILT_INS_ONLY}; set local jit = off`);
  const { called, dotted } = namesIn(sql, 'postgres');
  const functions = resultOf<{ name: string; may_write: string; digest: string | null }>(
    await connection.run(FUNCTIONS, [JSON.stringify(called), JSON.stringify(dotted)]),
  ).rows;
  // A read-only transaction does not keep a function from writing a file, ending a session or using another connection.
  const writer = functions.find((it) => it.may_write === 't');
  if (writer) {
    throw new Failure(
      `It calls ${writer.name}(), which is VOLATILE and so may write. Remove the call, or declare the function STABLE if it only reads.`,
    );
  }
  const fields = await queryFields(connection, sql);
  const digests = functions.flatMap(({ digest }) => digest ?? []);
  const reads = resultOf<NameInSchema>(await connection.run(READ)).rows;
  const dependencies = await dependenciesOf(connection, sql, reads);
  return { fields, reads, dependencies, functions: digests.join(), callsFunctions: digests.length > 0 };
}

/** Leaves only the built-in names on the search path. */
export async function queryFields(connection: Connection, sql: string): Promise<FieldMetadata[]> {
  await connection.runAll('set local search_path to default');
  const { columns, types = [] } = await connection.run(`select * from ${sql} as query limit 0`);
  refuseBadColumns(columns, sql, 'postgres');
  await connection.runAll(`set local search_path = ${BUILT_INS_ONLY}; set local jit = off`);
  const { rows } = resultOf<{ type: string; target_type: string }>(
    await connection.run(TYPES, [JSON.stringify(types)]),
  );
  return rows.map((row, at) => ({
    name: columns[at] ?? '',
    type: row.type,
    targetType: row.target_type,
    nullable: true,
  }));
}
