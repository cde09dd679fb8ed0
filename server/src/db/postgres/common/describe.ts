import { groupBy } from '../../../common/group-by';
import { qualifiedName, quoteName } from '../../../sql/quote';
import { withComputedFrom } from '../../common/computed-from';
import {
  isCitext,
  withForeignKeys,
  type FieldMetadata,
  type ObjectMetadata,
  type SourceKind,
} from '../../common/metadata';
import type { Description, LiveObject } from '../../common/source';
import { onlyRow, resultOf, type Connection } from './connection';
import {
  DEFINITIONS,
  FIELDS,
  KEYS,
  LOGIN,
  OBJECTS,
  PARENTS,
  type DefinitionRow,
  type FieldRow,
  type KeyRow,
  type LoginRow,
  type ObjectRow,
  type ParentRow,
} from './describe-queries';
import { foreignKeysByTable } from './describe-structures';
import { BUILT_INS_ONLY } from './settings';

const KINDS: Record<string, ObjectMetadata['kind']> = { v: 'view', m: 'materializedView' };

/** Call it inside a read-only transaction. */
export async function describe(connection: Connection, kind: SourceKind): Promise<Description> {
  // The planner's guesses at catalog sizes are often far too low, and a nested loop then takes quadratic time.
  // And in SQL_ASCII, one comment that is no UTF-8 would fail the whole answer.
  await connection.runAll(
    `set local search_path = ${BUILT_INS_ONLY}; set local jit = off; set local enable_nestloop = off;
     select set_config('client_encoding', 'SQL_ASCII', true) where getdatabaseencoding() = 'SQL_ASCII'`,
  );
  const { login, timezone } = onlyRow<LoginRow>(await connection.run(LOGIN));
  const objects = resultOf<ObjectRow>(await connection.run(OBJECTS)).rows;
  const fields = await rowsByObject<FieldRow>(connection, FIELDS);
  const keys = await rowsByObject<KeyRow>(connection, KEYS);
  const parents = await rowsByObject<ParentRow>(connection, PARENTS);
  const foreignKeys = await foreignKeysByTable(connection);
  const hasDefinitions = objects.some((row) => row.has_definition === 't');
  const definitions = hasDefinitions ? await rowsByObject<DefinitionRow>(connection, DEFINITIONS) : () => [];

  const live = new Map<ObjectMetadata, LiveObject>();
  for (const row of objects) {
    const object = {
      ...objectOf(row, fields(row.oid), keys(row.oid), parents(row.oid)),
      ...withForeignKeys(foreignKeys(row.oid), (key) =>
        fields(row.oid).some((it) => key.fields.includes(it.name) && isCitext(it)),
      ),
    };
    const denied = denialOf(row, fields(row.oid), login);
    const definition = definitions(row.oid)[0]?.definition;
    live.set(object, {
      incarnation: row.oid,
      ...(definition && { definition }),
      ...(row.has_chunks === 't' && { hasChunks: true }),
      ...(denied && { denied }),
    });
  }
  return { metadata: { kind, objects: [...live.keys()] }, live, timezone };
}

async function rowsByObject<Row extends { oid: string }>(
  connection: Connection,
  sql: string,
): Promise<(oid: string) => Row[]> {
  const groups = groupBy(resultOf<Row>(await connection.run(sql)).rows, (row) => row.oid);
  return (oid) => groups.get(oid) ?? [];
}

function objectOf(row: ObjectRow, fields: FieldRow[], keys: KeyRow[], parents: ParentRow[]): ObjectMetadata {
  return {
    schema: row.schema,
    name: row.name,
    kind: KINDS[row.relkind] ?? 'table',
    ...(row.estimate !== null && { estimatedRows: Number(row.estimate) }),
    ...(row.comment !== null && { comment: row.comment }),
    ...(row.of_extension === 't' && { ofExtension: true }),
    ...keysOf(keys, fields),
    ...(parents.length > 0 && { parents: parents.map(({ schema, name }) => ({ schema, name })) }),
    fields: fields.map((field) => fieldOf(field, fields)),
  };
}

function fieldOf(row: FieldRow, all: FieldRow[]): FieldMetadata {
  return {
    name: row.name,
    type: row.type,
    targetType: row.target_type,
    nullable: row.not_null !== 't',
    id: Number(row.id),
    ...withComputedFrom('postgres', row.expression, all),
    ...(row.comment !== null && { comment: row.comment }),
  };
}

function keysOf(keys: KeyRow[], fields: FieldRow[]): Pick<ObjectMetadata, 'primaryKey' | 'uniqueKeys'> {
  const namesOf = (ids: string): string[] =>
    [...new Set(ids.split(' '))].flatMap((id) => fields.find((field) => field.id === id)?.name ?? []);
  const primary = keys.find((key) => key.is_primary === 't')?.ids;
  const unique = [...new Set(keys.map((key) => key.ids))].filter((ids) => ids !== primary);
  return {
    ...(primary !== undefined && { primaryKey: namesOf(primary) }),
    ...(unique.length > 0 && { uniqueKeys: unique.map(namesOf) }),
  };
}

function denialOf(object: ObjectRow, fields: FieldRow[], login: string): LiveObject['denied'] {
  const unreadable = fields.filter((field) => field.may_read === 'f');
  const lacksSchema = object.may_use_schema === 'f';
  const privileges = [
    ...(lacksSchema ? [`USAGE ON SCHEMA ${quoteName(object.schema)}`] : []),
    ...(unreadable.length > 0 ? [`SELECT ON ${qualifiedName(object.schema, object.name)}`] : []),
  ];
  if (privileges.length === 0) return undefined;
  const grants = privileges.map((privilege) => `GRANT ${privilege} TO ${quoteName(login)};`);
  return {
    fields: (lacksSchema ? fields : unreadable).map((field) => field.name),
    remedy: `Have its owner run: ${grants.join(' ')}`,
  };
}
