/** Asks the server what a query gives, without fetching a row of it. */
import type { FieldPacket } from 'mysql2';
import { Failure } from '../../protocol/failure';
import { namesIn } from '../../sql/parse-query';
import { errorNumber } from '../common/database-failure';
import type { DescribedQuery } from '../common/metadata';
import { objectsNamedIn, refuseBadColumns, repeatedColumn } from '../common/queries';
import type { Connection } from './connection';
import { dependenciesOf } from './dependencies';
import type { FieldRow } from './describe';
import { quoteName } from './quote';
import { mappingOf } from './types';

export const LONGEST_VALUE = 2 ** 30;

const DUPLICATE_COLUMN = 1060;
const BINARY_CHARSET = 63;
const FLAGS = { unsigned: 32, zerofill: 64, enum: 256, set: 2048 };
/** Of utf8mb4, in which the session gets its texts. */
const CHARACTER_BYTES = 4;

/** By the protocol's number for each. */
const INTEGERS: Record<number, string> = { 1: 'tinyint', 2: 'smallint', 3: 'int', 8: 'bigint', 9: 'mediumint' };
const TIMES: Record<number, string> = { 7: 'timestamp', 11: 'time', 12: 'datetime' };
const PLAIN: Record<number, string> = {
  4: 'float',
  5: 'double',
  6: 'text',
  10: 'date',
  13: 'year',
  14: 'date',
  245: 'json',
};
const [DECIMALS, BIT, CHAR, VARCHARS] = [[0, 246], 16, 254, [15, 253]];

const FUNCTIONS = `select routine_name as name, last_altered as altered, sha2(routine_definition, 256) as digest,
    sql_data_access = 'MODIFIES SQL DATA' or sql_data_access = 'CONTAINS SQL' and is_deterministic = 'NO' as may_write
  from information_schema.routines where routine_type = 'FUNCTION' and routine_schema <> 'sys'
  order by routine_schema, routine_name`;

export async function describeQuery(connection: Connection, sql: string, objects: string[]): Promise<DescribedQuery> {
  const called = namesIn(sql, 'mysql').called.map((name) => name.toLowerCase());
  const stored = await connection.run<{ name: string; may_write: string }>(FUNCTIONS);
  const functions = stored.filter(({ name }) => called.includes(name.toLowerCase()));
  // A read-only transaction does not keep a function from writing a file or setting a global variable.
  const writer = functions.find((it) => it.may_write === '1');
  if (writer) {
    throw new Failure(
      `It calls ${writer.name}(), which may write. Remove the call, or declare the function READS SQL DATA if it only reads.`,
    );
  }
  await connection.run(`set group_concat_max_len = ${LONGEST_VALUE}`);
  await connection.run('start transaction read only');
  try {
    const fields = (await queryColumns(connection, sql)).map(({ name, type }) => ({
      name,
      type,
      targetType: mappingOf(type).targetType,
      nullable: true,
    }));
    return {
      fields,
      reads: objectsNamedIn(sql, 'mysql', objects),
      dependencies: await dependenciesOf(connection, sql),
      functions: JSON.stringify(functions),
      callsFunctions: functions.length > 0,
    };
  } finally {
    await connection.abandon();
    if (connection.usable) await connection.run('set group_concat_max_len = default');
  }
}

/** The types depend on `group_concat_max_len`, which must be `LONGEST_VALUE`. */
export async function queryColumns(
  connection: Connection,
  sql: string,
): Promise<Pick<FieldRow, 'name' | 'type' | 'charset'>[]> {
  const empty = `select * from ${sql} as query limit 0`;
  const { fields } = await connection.answer(empty).catch((error: unknown) => {
    const name = /column name '(.*)'/.exec(error instanceof Error ? error.message : '')?.[1];
    throw errorNumber(error) === DUPLICATE_COLUMN && name !== undefined ? repeatedColumn(name) : error;
  });
  const names = fields.map(({ name }) => name);
  refuseBadColumns(names, sql, 'mysql');
  const charsets = names.map((name) => `charset(shape.${quoteName(name)})`);
  const { rows } = await connection.answer(
    `select ${charsets.join(', ')} from (select 1) as one left join (${empty}) as shape on true`,
  );
  return fields.map((field, at) => ({
    name: field.name,
    type: typeOf(field),
    charset: rows[0]?.[at]?.toString() ?? null,
  }));
}

/** As `information_schema.columns.column_type` would have it. */
function typeOf(field: FieldPacket): string {
  const { columnType: type = 0, columnLength: length = 0, decimals, characterSet, extendedTypeName } = field;
  const has = (flag: keyof typeof FLAGS): boolean => (Number(field.flags) & FLAGS[flag]) !== 0;
  const sign = `${has('unsigned') ? ' unsigned' : ''}${has('zerofill') ? ' zerofill' : ''}`;
  if (extendedTypeName) return extendedTypeName;
  if (type in INTEGERS) return `${INTEGERS[type]}${sign}`;
  if (type in TIMES) return `${TIMES[type]}(${Math.min(decimals, 6)})`;
  if (type in PLAIN) return PLAIN[type] ?? '';
  if (type === BIT) return `bit(${length})`;
  if (DECIMALS.includes(type)) {
    const digits = length - Number(decimals > 0) - Number(!has('unsigned'));
    return `decimal(${Math.max(digits, decimals, 1)},${decimals})${sign}`;
  }
  if (characterSet === BINARY_CHARSET)
    return type === CHAR || VARCHARS.includes(type) ? `varbinary(${length})` : 'blob';
  if (has('enum') || has('set')) return has('enum') ? 'enum' : 'set';
  const characters = Math.ceil(length / CHARACTER_BYTES);
  if (type === CHAR) return `char(${characters})`;
  return VARCHARS.includes(type) && characters < 2 ** 16 ? `varchar(${characters})` : 'text';
}
