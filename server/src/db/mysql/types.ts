/** Which PostgreSQL type holds each of MySQL's, and how its values travel. */

/** What has to be done to a value's bytes for COPY. An instant is a date and time in UTC. */
export type Form = 'plain' | 'text' | 'binary' | 'date' | 'instant';

export interface Mapping {
  targetType: string;
  form: Form;
  /** SQL that gives the exact value, where the column alone does not. */
  select?: (column: string) => string;
}

/** MarkedUnit, and unsigned. */
const INTEGERS: Record<string, [string, string]> = {
  tinyint: ['smallint', 'smallint'],
  smallint: ['smallint', 'integer'],
  mediumint: ['integer', 'integer'],
  int: ['integer', 'bigint'],
  bigint: ['bigint', 'numeric(20,0)'],
};

/** The server prints a FLOAT with six digits, and any with a declared scale rounded to it; a plain DOUBLE in full. */
const inFull = (column: string): string => `${column} * 1e0`;

/** `type` is as `information_schema.columns.column_type` has it. */
export function mappingOf(type: string): Mapping {
  const [, base = '', digits, scale = '0'] = /^(\w+)(?:\((\d+)(?:,(\d+))?\))?/.exec(type) ?? [];
  const size = Number(digits ?? 0);
  const unpadded = type.endsWith('zerofill') ? (column: string): string => `${column} + 0` : undefined;
  const integer = INTEGERS[base];
  if (integer) return plain(integer[type.includes('unsigned') ? 1 : 0], unpadded);
  switch (base) {
    case 'decimal':
      return plain(`numeric(${size},${scale})`, unpadded);
    case 'float':
      return plain('real', inFull);
    case 'double':
      return plain('double precision', inFull);
    case 'bit':
      return plain(`bit(${size})`, (column) => `lpad(bin(${column} + 0), ${size}, '0')`);
    case 'year':
      return plain('smallint', (column) => (size === 2 ? `year(${column})` : `${column} + 0`));
    case 'time':
      return plain('interval');
    case 'uuid':
      return plain('uuid');
    case 'inet4':
    case 'inet6':
      return plain('inet');
    case 'date':
      return { targetType: 'date', form: 'date' };
    case 'datetime':
      return { targetType: `timestamp(${size}) without time zone`, form: 'date' };
    case 'timestamp':
      return { targetType: `timestamp(${size}) with time zone`, form: 'instant' };
    case 'char':
    case 'varchar':
      return { targetType: size > 0 ? `character varying(${size})` : 'text', form: 'text' };
    case 'json':
      // jsonb cannot hold \u0000.
      return { targetType: 'json', form: 'text' };
    default:
      return /text$|^enum$|^set$/.test(base)
        ? { targetType: 'text', form: 'text' }
        : { targetType: 'bytea', form: 'binary' };
  }
}

function plain(targetType: string, select?: Mapping['select']): Mapping {
  return { targetType, form: 'plain', select };
}

export function isTemporal(form: Form): boolean {
  return form === 'date' || form === 'instant';
}
