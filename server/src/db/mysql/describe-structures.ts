import { groupBy } from '../../common/group-by';
import type { Value } from '../common/session';
import {
  defaultOf,
  referenceAction,
  type FieldDefault,
  type ForeignKey,
  type ObjectStructure,
} from '../common/structure';
import type { Connection } from './connection';

interface Part {
  object: string;
  name: string;
  /** NULL where an index is on an expression. */
  field: Value;
}

interface ReferencePart extends Part {
  parent: string;
  parent_field: string;
  on_update: Value;
  on_delete: Value;
}

interface ColumnRow {
  object: string;
  field: string;
  type: string;
  value: Value;
  extra: string;
  bits: Value;
  expression: Value;
}

const COLUMNS = `select table_name as object, column_name as field, data_type as type, column_default as value, extra as extra,
    numeric_precision as bits, generation_expression as expression
  from information_schema.columns where table_schema = database()`;

// A value of which only a prefix is indexed may be too long for an index in PostgreSQL.
const INDEXES = `select table_name as object, index_name as name, if(sub_part is null, column_name, null) as field
  from information_schema.statistics where table_schema = database() and non_unique = 1 and index_type = 'BTREE'
  order by index_name, seq_in_index`;

// A login that may only read is not always shown the rules.
const REFERENCES = `select k.table_name as object, k.constraint_name as name, k.column_name as field,
    k.referenced_table_name as parent, k.referenced_column_name as parent_field,
    r.update_rule as on_update, r.delete_rule as on_delete
  from information_schema.key_column_usage k left join information_schema.referential_constraints r
    on r.constraint_schema = database() and r.table_name = k.table_name and r.constraint_name = k.constraint_name
  where k.table_schema = database() and k.referenced_table_schema = database()
  order by k.constraint_name, k.ordinal_position`;

const OTHERS = `select event_object_table as object, convert(concat('the trigger ', trigger_name) using utf8mb4) collate utf8mb4_bin as name
  from information_schema.triggers where trigger_schema = database()
  union select table_name, convert(concat('the check ', constraint_name) using utf8mb4) collate utf8mb4_bin
  from information_schema.table_constraints where table_schema = database() and constraint_type = 'CHECK'
  union select table_name, convert(concat('the index ', index_name) using utf8mb4) collate utf8mb4_bin from information_schema.statistics
  where table_schema = database() and (column_name is null or non_unique = 1 and (sub_part is not null or index_type <> 'BTREE'))`;

export async function describeStructures(connection: Connection): Promise<ObjectStructure[]> {
  const quotesTexts = (await connection.value('select version()')).includes('MariaDB');
  const columns = groupBy(await connection.run<ColumnRow>(COLUMNS), (row) => row.object);
  const indexes = groupBy(await connection.run<Part>(INDEXES), (row) => row.object);
  const foreignKeys = await foreignKeysByTable(connection);
  const others = groupBy(await connection.run<Part>(OTHERS), (row) => row.object);
  return [...columns].map(([name, rows]) => ({
    name,
    indexes: byName(indexes.get(name))
      .filter((parts) => parts.every(({ field }) => field !== null))
      .map(fieldsOf),
    foreignKeys: foreignKeys(name),
    generated: rows.flatMap(({ field, expression }) => (expression ? { field, expression, portable: false } : [])),
    others: (others.get(name) ?? []).map((row) => row.name).sort(),
    defaults: rows.flatMap((row) => {
      const value = valueOf(row, quotesTexts);
      return value ? [{ field: row.field, value }] : [];
    }),
  }));
}

export async function foreignKeysByTable(connection: Connection): Promise<(table: string) => ForeignKey[]> {
  const references = groupBy(await connection.run<ReferencePart>(REFERENCES), (row) => row.object);
  return (table) => byName(references.get(table)).flatMap(foreignKeyOf);
}

function byName<T extends Part>(parts: T[] = []): T[][] {
  return [...groupBy(parts, (part) => part.name).values()];
}

function fieldsOf(parts: Part[]): string[] {
  return parts.flatMap(({ field }) => field ?? []);
}

function foreignKeyOf(parts: ReferencePart[]): ForeignKey[] {
  return parts.slice(0, 1).map((first) => ({
    fields: fieldsOf(parts),
    parent: { name: first.parent },
    parentFields: parts.map((part) => part.parent_field),
    onUpdate: referenceAction(first.on_update ?? ''),
    onDelete: referenceAction(first.on_delete ?? ''),
  }));
}

/** MariaDB shows a default as SQL. MySQL shows a constant bare, and marks an expression. */
function valueOf({ type, value, extra, bits }: ColumnRow, quotesTexts: boolean): FieldDefault | undefined {
  if (/auto_increment/i.test(extra)) return { kind: 'id' };
  if (/(virtual|stored) generated/i.test(extra)) return { kind: 'computed' };
  if (value === null || (quotesTexts && value === 'NULL')) return undefined;
  const digits = type === 'bit' ? /^b'([01]+)'$/.exec(value)?.[1] : undefined;
  if (digits !== undefined) return { kind: 'constant', text: digits.padStart(Number(bits), '0') };
  const isSql = quotesTexts || /default_generated/i.test(extra);
  const hex = /^(?:0x([\da-f]*)|x'([\da-f]*)')$/i.exec(value);
  const isBinary = /binary|blob/.test(type);
  if (isBinary && hex) return { kind: 'constant', text: `\\x${hex[1] ?? hex[2]}` };
  if (isSql && value.startsWith('nextval(')) return { kind: 'id' };
  const quoted = /^'((?:[^'\\]|''|\\.)*)'$/s.exec(value)?.[1];
  if (isSql && quoted === undefined) return isBinary ? { kind: 'computed' } : defaultOf(value);
  const text = isSql
    ? (quoted ?? '').replace(/''|\\(.)/gs, (_, letter?: string) => ESCAPES[letter ?? ''] ?? letter ?? "'")
    : value;
  if (!isBinary) return { kind: 'constant', text };
  // The server shows other bytes as question marks.
  return /[^\0-\x7f]|\?/.test(text)
    ? { kind: 'computed' }
    : { kind: 'constant', text: `\\x${Buffer.from(text).toString('hex')}` };
}

const ESCAPES: Record<string, string> = { 0: '\0', n: '\n', r: '\r', t: '\t', Z: '\x1a' };
