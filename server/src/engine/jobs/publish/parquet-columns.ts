/** Which Parquet type a column gets, and how PostgreSQL's binary values become its physical ones. */
import type { SchemaElement } from 'hyparquet-writer';
import { Failure } from '../../../protocol/failure';
import type { Column } from '../../target/columns';
import { isText, TIMESTAMP, TIMESTAMPTZ, typeParts } from '../../target/types';

export interface ParquetColumn {
  name: string;
  schema: SchemaElement[];
  /** What to select for the column's `value`. */
  select(value: string): string;
  convert(bytes: Buffer): unknown;
}

/** The most digits that a column's values have before and after the point. */
export interface Digits {
  whole: number;
  scale: number;
}

interface Scalar {
  element: Omit<SchemaElement, 'name'>;
  convert(bytes: Buffer): unknown;
  asText?: boolean;
}

type Refuse = (what: string) => never;

/** From 1970 to 2000, where PostgreSQL counts from. */
const EPOCH_DAYS = 10_957;
const DAY_MICROSECONDS = 86_400_000_000n;
const EPOCH_MICROSECONDS = BigInt(EPOCH_DAYS) * DAY_MICROSECONDS;
const INT64_LIMIT = 2n ** 63n;
/** Spark and DuckDB read decimals of 38 digits, and Arrow of 76. */
const [USUAL_PRECISION, MAX_PRECISION] = [38, 76];
/** The same for most data, so that one day's file has the schema of the last. */
const USUAL_SCALE = 9;

const asItIs = (bytes: Buffer): Buffer => bytes;
const STRING: Scalar = {
  element: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } },
  convert: asItIs,
};
/** With the converted type, the library would encode the text as JSON again. */
const JSON_TEXT: Scalar = {
  element: { type: 'BYTE_ARRAY', logical_type: { type: 'JSON' } },
  convert: asItIs,
  asText: true,
};

const SIMPLE: Record<string, Scalar> = {
  boolean: { element: { type: 'BOOLEAN' }, convert: (bytes) => bytes[0] === 1 },
  smallint: {
    // The library writes the logical type's width in a way that Arrow refuses.
    element: { type: 'INT32', converted_type: 'INT_16' },
    convert: (bytes) => bytes.readInt16BE(),
  },
  integer: { element: { type: 'INT32' }, convert: (bytes) => bytes.readInt32BE() },
  bigint: { element: { type: 'INT64' }, convert: (bytes) => bytes.readBigInt64BE() },
  real: { element: { type: 'FLOAT' }, convert: (bytes) => bytes.readFloatBE() },
  'double precision': { element: { type: 'DOUBLE' }, convert: (bytes) => bytes.readDoubleBE() },
  bytea: { element: { type: 'BYTE_ARRAY' }, convert: asItIs },
  uuid: { element: { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16, logical_type: { type: 'UUID' } }, convert: asItIs },
  json: JSON_TEXT,
  jsonb: JSON_TEXT,
};

/** A `numeric` whose type does not say which decimal holds it. */
export function needsDigits({ type }: Column): boolean {
  const { base, modifiers } = typeParts(type);
  const [precision = Infinity, scale = 0] = modifiers;
  return base === 'numeric' && (precision > MAX_PRECISION || scale < 0 || scale > precision);
}

export function parquetColumn({ name, type }: Column, digits?: Digits): ParquetColumn {
  const refuse: Refuse = (what) => {
    throw new Failure(
      `${name} has ${what}, which Parquet can't hold. ` +
        'Leave those rows out with a condition, or give the field `type: text` and load it again.',
    );
  };
  const { element, convert, asText } = scalarOf(type, refuse, digits);
  const leaf: SchemaElement = { ...element, name, repetition_type: 'OPTIONAL' };
  if (!typeParts(type).array) {
    // Unlike a cast, concat() gives the text that COPY would.
    const text = (value: string): string => `case when num_nonnulls(${value}) = 1 then concat(${value}) end`;
    return { name, schema: [leaf], select: asText ? text : (value) => value, convert };
  }
  return {
    name,
    schema: [
      { name, repetition_type: 'OPTIONAL', converted_type: 'LIST', logical_type: { type: 'LIST' }, num_children: 1 },
      { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
      { ...leaf, name: 'element' },
    ],
    select: (value) => (asText ? `${value}::text[]` : value),
    convert: (bytes) => elementsOf(bytes, refuse).map((item) => item && convert(item)),
  };
}

function scalarOf(type: string, refuse: Refuse, digits?: Digits): Scalar {
  const { base, modifiers } = typeParts(type);
  switch (base) {
    case 'numeric':
      return decimal(digits ? sizeFor(digits, refuse) : modifiers, refuse);
    case 'date':
      return {
        element: { type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } },
        convert(bytes) {
          const days = bytes.readInt32BE();
          return Math.abs(days) >= 2 ** 31 - 1 ? refuse('an infinite date') : days + EPOCH_DAYS;
        },
      };
    case 'time without time zone':
      return {
        element: { type: 'INT64', logical_type: { type: 'TIME', unit: 'MICROS', isAdjustedToUTC: false } },
        convert(bytes) {
          const time = bytes.readBigInt64BE();
          return time < DAY_MICROSECONDS ? time : refuse('the time 24:00:00');
        },
      };
    case TIMESTAMP:
    case TIMESTAMPTZ:
      return timestamp(base === TIMESTAMPTZ, refuse);
    default:
      return Object.hasOwn(SIMPLE, base) ? (SIMPLE[base] as Scalar) : { ...STRING, asText: !isText(type) };
  }
}

function timestamp(zoned: boolean, refuse: Refuse): Scalar {
  return {
    element: {
      type: 'INT64',
      converted_type: zoned ? 'TIMESTAMP_MICROS' : undefined,
      logical_type: { type: 'TIMESTAMP', unit: 'MICROS', isAdjustedToUTC: zoned },
    },
    convert(bytes) {
      const stored = bytes.readBigInt64BE();
      const time = stored + EPOCH_MICROSECONDS;
      if (stored > -INT64_LIMIT && time < INT64_LIMIT) return time;
      return refuse('a timestamp that is infinite or after the year 294246');
    },
  };
}

function sizeFor({ whole, scale }: Digits, refuse: Refuse): number[] {
  if (whole + scale > MAX_PRECISION) refuse(`numbers that need a decimal of more than ${MAX_PRECISION} digits`);
  const precision = whole + scale <= USUAL_PRECISION ? USUAL_PRECISION : MAX_PRECISION;
  return [precision, Math.max(scale, Math.min(USUAL_SCALE, precision - whole))];
}

function decimal([precision = 0, scale = 0]: number[], refuse: Refuse): Scalar {
  const physical: Scalar['element'] =
    precision <= 18
      ? { type: precision <= 9 ? 'INT32' : 'INT64' }
      : { type: 'FIXED_LEN_BYTE_ARRAY', type_length: Math.ceil((precision * Math.log2(10) + 1) / 8) };
  const limit = 10n ** BigInt(precision);
  return {
    element: {
      ...physical,
      converted_type: 'DECIMAL',
      precision,
      scale,
      logical_type: { type: 'DECIMAL', precision, scale },
    },
    asText: true,
    convert(bytes) {
      const [, whole, fraction = ''] = /^(-?\d+)(?:\.(\d*?)0*)?$/.exec(bytes.toString('latin1')) ?? [];
      if (whole === undefined) return refuse('a numeric that is NaN or infinite');
      const unscaled = BigInt(whole + fraction.padEnd(scale, '0'));
      if (fraction.length <= scale && unscaled < limit && -unscaled < limit) return unscaled;
      throw new Failure('The rows changed while they were being published. Publish them again.');
    },
  };
}

function elementsOf(bytes: Buffer, refuse: Refuse): (Buffer | null)[] {
  const dimensions = bytes.readInt32BE(0);
  if (dimensions === 0) return [];
  if (dimensions > 1) refuse('an array of several dimensions');
  if (bytes.readInt32BE(16) !== 1) refuse('an array whose first subscript is not 1');
  const elements: (Buffer | null)[] = [];
  for (let at = 20; at < bytes.length;) {
    const length = bytes.readInt32BE(at);
    at += 4;
    elements.push(length < 0 ? null : bytes.subarray(at, (at += length)));
  }
  return elements;
}
