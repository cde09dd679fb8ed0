import { groupBy } from '../../../common/group-by';
import {
  defaultOf,
  type Definition,
  type FieldDefault,
  type ForeignKey,
  type ObjectStructure,
  type OwnType,
} from '../../common/structure';
import { resultOf, type Connection } from './connection';
import { BUILT_INS_ONLY } from './settings';
import { columnNames, DEFINITIONS, GENERATED, IS_PLAIN_INDEX, KEY_RULES, OTHERS, OWN_TYPES } from './structure-queries';

const action = (code: string): string => `case ${code} when 'r' then 'restrict' when 'c' then 'cascade'
  when 'n' then 'set null' when 'd' then 'set default' else 'no action' end`;

const TABLES = `select c.oid, n.nspname as schema, c.relname as name
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p', 'm') and not c.relispartition and n.nspname !~ '^(pg_|information_schema$)'`;

const INDEXES = `select indrelid as oid, to_json(${columnNames('indrelid', '(indkey::int2[])[0:indnkeyatts - 1]')}) as found
  from pg_index join pg_class c on c.oid = indexrelid
  where not indisunique and indisvalid and ${IS_PLAIN_INDEX}
  order by c.relname`;

// Only from 15 on can an action name its fields.
const DELETE_SETS = `translate(to_jsonb(k) ->> 'confdelsetcols', '[]', '{}')::int2[]`;

// A key over a PERIOD, or one that is NOT ENFORCED, is no plain foreign key. Only from 18 on are there columns for those.
const FOREIGN_KEYS = `select conrelid as oid, json_strip_nulls(json_build_object(
    'fields', ${columnNames('conrelid', 'conkey')}, 'parentFields', ${columnNames('confrelid', 'confkey')},
    'parent', json_build_object('schema', n.nspname, 'name', p.relname),
    'onUpdate', ${action('confupdtype')}, 'onDelete', ${action('confdeltype')},
    'setOnDelete', nullif(${columnNames('conrelid', DELETE_SETS)}, '{}'), 'matchFull', nullif(confmatchtype = 'f', false),
    'deferrable', case when condeferred then 'deferred' when condeferrable then 'immediate' end)) as found
  from pg_constraint k join pg_class p on p.oid = coalesce(pg_partition_root(confrelid), confrelid) join pg_namespace n on n.oid = p.relnamespace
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
  const foreignKeys = await foreignKeysByTable(connection);
  const defaults = await byTable<DefaultRow>(connection, DEFAULTS);
  const keyRules = await byTable<Item<'keyRules'>>(connection, KEY_RULES);
  const definitions = await byTable<Definition>(connection, DEFINITIONS);
  const generated = await byTable<Item<'generated'>>(connection, GENERATED);
  const ownTypes = await byTable<OwnType>(connection, OWN_TYPES);
  const others = await byTable<string>(connection, OTHERS);
  const users = groupBy(
    tables.flatMap(({ oid }) => defaults(oid)),
    sequenceOf,
  );
  const withSequence = (row: DefaultRow): FieldDefault => {
    const shared = sequenceOf(row);
    return shared !== undefined && (users.get(shared)?.length ?? 0) > 1 ? { kind: 'id', shared } : valueOf(row);
  };
  return tables.map(({ oid, schema, name }) => ({
    schema,
    name,
    indexes: indexes(oid),
    foreignKeys: foreignKeys(oid),
    defaults: defaults(oid).map((row) => ({ field: row.field, value: withSequence(row) })),
    keyRules: keyRules(oid),
    definitions: definitions(oid),
    generated: generated(oid),
    ownTypes: ownTypes(oid),
    others: others(oid),
  }));
}

type Item<Key extends 'keyRules' | 'generated'> = NonNullable<ObjectStructure[Key]>[number];

export function foreignKeysByTable(connection: Connection): Promise<(oid: string) => ForeignKey[]> {
  return byTable<ForeignKey>(connection, FOREIGN_KEYS);
}

function sequenceOf({ expression }: DefaultRow): string | undefined {
  return /^nextval\('(.*)'::regclass\)$/s.exec(expression)?.[1];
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
