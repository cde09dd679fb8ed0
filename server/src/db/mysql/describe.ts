import { groupBy } from '../../common/group-by';
import { dependsOnRowAlone } from '../../sql/row-filter';
import { withComputedFrom } from '../common/computed-from';
import { withForeignKeys, type FieldMetadata, type ObjectMetadata } from '../common/metadata';
import type { Value } from '../common/session';
import type { Description, LiveObject } from '../common/source';
import type { Connection } from './connection';
import { foreignKeysByTable } from './describe-structures';
import { incarnations } from './incarnations';
import { quoteAccount, quoteName, quoteText } from './quote';
import { serverZone } from './server-zone';
import { isTemporal, mappingOf } from './types';

interface ObjectRow {
  name: string;
  kind: string;
  estimate: Value;
  comment: Value;
}

export interface FieldRow {
  object: string;
  name: string;
  type: string;
  nullable: string;
  charset: Value;
  collation: Value;
  comment: Value;
  privileges: string;
  expression: Value;
  extra: Value;
}

interface KeyRow {
  object: string;
  name: string;
  /** NULL where the index is on an expression. */
  field: Value;
}

const OBJECTS = `select table_name as name, table_type as kind, table_rows as estimate, table_comment as comment
  from information_schema.tables where table_schema = database() and table_type not in ('SEQUENCE', 'TEMPORARY')`;

const KEYS = `select table_name as object, index_name as name, column_name as field
  from information_schema.statistics where table_schema = database() and non_unique = 0
  order by index_name, seq_in_index`;

/** The fields of one object, or of all. */
export function liveFields(connection: Connection, object?: string): Promise<FieldRow[]> {
  return connection.run<FieldRow>(`select table_name as object, column_name as name, column_type as type,
      is_nullable as nullable, character_set_name as charset, collation_name as collation, column_comment as comment, privileges as privileges,
      generation_expression as expression, extra as extra
    from information_schema.columns
    where table_schema = database() ${object === undefined ? '' : `and table_name = ${quoteText(object)}`}
    order by ordinal_position`);
}

/** Objects have no schema, so that one metadata file serves databases of different names. */
export async function describe(connection: Connection): Promise<Description> {
  const objects = await connection.run<ObjectRow>(OBJECTS);
  const fields = groupBy(await liveFields(connection), (row) => row.object);
  const keys = groupBy(await connection.run<KeyRow>(KEYS), (row) => row.object);
  const foreignKeys = await foreignKeysByTable(connection);
  const login = await connection.value('select current_user()');
  // MySQL allows a generated field only functions of the row.
  const isMariaDb = (await connection.value('select version()')).includes('MariaDB');
  const incarnationOf = await incarnations(connection);
  const live = new Map<ObjectMetadata, LiveObject>();
  for (const row of objects.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const own = fields.get(row.name) ?? [];
    const denied = denialOf(row, own, login);
    const unsteadyFields = own.filter((field) => isMariaDb && isUnsteady(field)).map(({ name }) => name);
    const object = {
      ...objectOf(row, own, keys.get(row.name) ?? []),
      ...withForeignKeys(foreignKeys(row.name), (key) =>
        own.some((it) => key.fields.includes(it.name) && it.collation?.endsWith('_ci')),
      ),
    };
    live.set(object, {
      ...incarnationOf.get(row.name),
      ...(denied && { denied }),
      ...(unsteadyFields.length > 0 && { unsteadyFields }),
    });
  }
  return { metadata: { kind: 'mysql', objects: [...live.keys()] }, live, timezone: await serverZone(connection) };
}

function isUnsteady({ extra, expression }: FieldRow): boolean {
  return /VIRTUAL/.test(extra ?? '') && !dependsOnRowAlone({ dialect: 'mysql', text: expression ?? '' });
}

function objectOf(row: ObjectRow, fields: FieldRow[], keys: KeyRow[]): ObjectMetadata {
  const isView = row.kind.endsWith('VIEW');
  return {
    name: row.name,
    kind: isView ? 'view' : 'table',
    ...(row.estimate !== null && !isView && { estimatedRows: Number(row.estimate) }),
    ...(row.comment && !isView && { comment: row.comment }),
    ...keysOf(keys, fields),
    fields: fields.map((field) => ({ ...fieldOf(field), ...withComputedFrom('mysql', field.expression, fields) })),
  };
}

function fieldOf({ name, type, nullable, comment }: FieldRow): FieldMetadata {
  const { targetType, form } = mappingOf(type);
  // A zero date arrives as NULL.
  return { name, type, targetType, nullable: nullable === 'YES' || isTemporal(form), ...(comment && { comment }) };
}

/** An index on a prefix counts, since values that differ in their prefixes differ. One on an expression does not. */
function keysOf(parts: KeyRow[], fields: FieldRow[]): Pick<ObjectMetadata, 'primaryKey' | 'uniqueKeys'> {
  const keys = new Map<string, string[]>();
  for (const [index, rows] of groupBy(parts, (part) => part.name)) {
    const names = rows.flatMap((row) => fields.find(({ name }) => name === row.field)?.name ?? []);
    if (names.length === rows.length) keys.set(index, names);
  }
  const primaryKey = keys.get('PRIMARY');
  const distinct = new Map([...keys.values()].map((names) => [JSON.stringify(names), names]));
  distinct.delete(JSON.stringify(primaryKey));
  return { ...(primaryKey && { primaryKey }), ...(distinct.size > 0 && { uniqueKeys: [...distinct.values()] }) };
}

function denialOf(object: ObjectRow, fields: FieldRow[], login: string): LiveObject['denied'] {
  const unreadable = fields.filter(({ privileges }) => !privileges.split(',').includes('select'));
  if (unreadable.length === 0) return undefined;
  return {
    fields: unreadable.map(({ name }) => name),
    remedy: `Have an administrator run: GRANT SELECT ON ${quoteName(object.name)} TO ${quoteAccount(login)};`,
  };
}
