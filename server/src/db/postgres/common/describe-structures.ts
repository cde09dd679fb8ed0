import { groupBy } from '../../../common/group-by';
import { defaultOf, type FieldDefault, type ForeignKey, type ObjectStructure } from '../../common/structure';
import { resultOf, type Connection } from './connection';
import { BUILT_INS_ONLY } from './settings';

/** SQL for the names of a table's columns, given an array of their numbers. */
export function columnNames(table: string, numbers: string): string {
  return `array(select a.attname from unnest(${numbers}) with ordinality as part (id, n)
    join pg_attribute a on a.attrelid = ${table} and a.attnum = part.id order by part.n)`;
}

const action = (code: string): string => `case ${code} when 'r' then 'restrict' when 'c' then 'cascade'
  when 'n' then 'set null' when 'd' then 'set default' else 'no action' end`;

const TABLES = `select c.oid, n.nspname as schema, c.relname as name
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p', 'm') and not c.relispartition and n.nspname !~ '^(pg_|information_schema$)'`;

const INDEXES = `select indrelid as oid, to_json(${columnNames('indrelid', '(indkey::int2[])[0:indnkeyatts - 1]')}) as found
  from pg_index join pg_class c on c.oid = indexrelid join pg_am m on m.oid = c.relam
  where not indisunique and indisvalid and indexprs is null and indpred is null and m.amname = 'btree'
  order by c.relname`;

// A key over a PERIOD, or one that is NOT ENFORCED, is no plain foreign key. Only from 18 on are there columns for those.
const FOREIGN_KEYS = `select conrelid as oid, json_strip_nulls(json_build_object(
    'fields', ${columnNames('conrelid', 'conkey')}, 'parentFields', ${columnNames('confrelid', 'confkey')},
    'parent', json_build_object('schema', n.nspname, 'name', p.relname),
    'onUpdate', ${action('confupdtype')}, 'onDelete', ${action('confdeltype')},
    'deferrable', case when condeferred then 'deferred' when condeferrable then 'immediate' end)) as found
  from pg_constraint k join pg_class p on p.oid = confrelid join pg_namespace n on n.oid = p.relnamespace
  where contype = 'f' and conparentid = 0
    and not (to_jsonb(k) @> '{"conperiod": true}' or to_jsonb(k) @> '{"conenforced": false}')
  order by conname`;

const DEFAULTS = `select attrelid as oid, json_build_object('field', attname, 'identity', attidentity <> '',
    'expression', case when attgenerated = '' then coalesce(pg_get_expr(adbin, adrelid), '') else '' end) as found
  from pg_attribute left join pg_attrdef on adrelid = attrelid and adnum = attnum
  where not attisdropped and (atthasdef or attidentity <> '')`;

interface DefaultRow {
  field: string;
  identity: boolean;
  expression: string;
}

/** Call it inside a read-only transaction. */
export async function describeStructures(connection: Connection): Promise<ObjectStructure[]> {
  await connection.runAll(`set local search_path = ${BUILT_INS_ONLY}; set local jit = off`);
  const tables = resultOf<{ oid: string; schema: string; name: string }>(await connection.run(TABLES)).rows;
  const indexes = await byTable<string[]>(connection, INDEXES);
  const foreignKeys = await byTable<ForeignKey>(connection, FOREIGN_KEYS);
  const defaults = await byTable<DefaultRow>(connection, DEFAULTS);
  return tables.map(({ oid, schema, name }) => ({
    schema,
    name,
    indexes: indexes(oid),
    foreignKeys: foreignKeys(oid),
    defaults: defaults(oid).map((row) => ({ field: row.field, value: valueOf(row) })),
  }));
}

async function byTable<T>(connection: Connection, sql: string): Promise<(oid: string) => T[]> {
  const groups = groupBy(resultOf<{ oid: string; found: string }>(await connection.run(sql)).rows, (row) => row.oid);
  return (oid) => (groups.get(oid) ?? []).map(({ found }) => JSON.parse(found) as T);
}

function valueOf({ identity, expression }: DefaultRow): FieldDefault {
  if (identity || expression.startsWith('nextval(')) return { kind: 'id' };
  // How dumps of old versions spell `current_date` and its kin.
  if (expression.startsWith("('now'::text)::")) return { kind: 'now' };
  const uncast = expression.replace(/::[\w ."]+(\([\d,]+\)[a-z ]*)?(\[\])?$/, '');
  return defaultOf(uncast.replace(/^\((.*)\)$/s, '$1'));
}
