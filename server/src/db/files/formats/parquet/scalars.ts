/** From a column's annotations to its PostgreSQL type, and from its physical values to their text. */
import { isUtf8 } from 'node:buffer';
import type { LogicalType, SchemaElement } from 'hyparquet';
import type { CopyBuffer } from '../../../common/copy-buffer';
import { TIMESTAMP, TIMESTAMPTZ } from '../types';
import { MAX_DEPTH, NotJson, Scanner, STORABLE_TEXT, TooDeep } from '../json-scanner';
import { parseFloat16 } from './hyparquet.js';
import { Unsupported, type Raw } from './pages';
import { viewOf, type Span } from './spans';
import { dateText, int96Nanoseconds, timestampText, timestampWriter, timeText, type Unfit } from './times';

export type Text = string | Unfit;

export interface Scalar {
  type: string;
  targetType?: string;
  text: (raw: Raw) => Text;
  /** Writes what `text` gives without making a string of it. For an unusual value it writes nothing, and says so. */
  write?: (raw: Raw, out: CopyBuffer) => boolean;
  /** The text is JSON as it stands, apart from NaN and the infinities. */
  bare?: boolean;
}

const MAX_PRECISION = 1000;
const [MINUS, POINT] = [45, 46];
/** The powers of ten that are safe integers. */
const POWERS = Array.from({ length: 16 }, (_, exponent) => Number(`1e${exponent}`));

/** `inJson` spells timestamps as ISO 8601 does. Throws `Unsupported`. */
export function scalarOf(element: SchemaElement, inJson: boolean): Scalar {
  const { type: physical, converted_type: converted } = element;
  const logical = element.logical_type ?? logicalOf(element);
  const separator = inJson ? 'T' : ' ';
  const stored = (...types: string[]): void => {
    if (!types.includes(physical ?? '')) throw new Unsupported(`${logical?.type} stored as ${physical}`);
  };
  if (converted === 'INTERVAL') return { type: 'interval', targetType: 'interval', text: intervalText };
  switch (logical?.type) {
    case 'NULL':
      return { type: 'null', text: () => ({ written: '', expected: 'null, as its column says' }) };
    case 'STRING':
    case 'ENUM':
      stored('BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY');
      return { type: logical.type.toLowerCase(), targetType: 'text', text: stringText, write: writeString };
    case 'JSON':
      stored('BYTE_ARRAY');
      return { type: 'json', targetType: 'jsonb', text: jsonText, bare: true };
    case 'UUID':
      stored('FIXED_LEN_BYTE_ARRAY');
      return {
        type: 'uuid',
        targetType: 'uuid',
        text: (raw) => hex(raw).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
      };
    case 'FLOAT16':
      stored('FIXED_LEN_BYTE_ARRAY');
      return {
        type: 'float16',
        targetType: 'real',
        text: (raw) => floatText(parseFloat16(viewOf(raw as Span)) ?? NaN),
        bare: true,
      };
    case 'DECIMAL':
      stored('INT32', 'INT64', 'BYTE_ARRAY', 'FIXED_LEN_BYTE_ARRAY');
      return decimal(logical.precision, logical.scale);
    case 'INTEGER':
      stored('INT32', 'INT64');
      return integer(logical.bitWidth, logical.isSigned);
    case 'DATE':
      stored('INT32');
      return { type: 'date', targetType: 'date', text: (raw) => dateText(raw as number) };
    case 'TIME': {
      stored('INT32', 'INT64');
      const text = timeText(logical.unit);
      const type = `time(${logical.unit.toLowerCase()})`;
      return { type, targetType: 'time without time zone', text: (raw) => text(Number(raw)) };
    }
    case 'TIMESTAMP': {
      stored('INT64');
      const { unit, isAdjustedToUTC: zoned } = logical;
      const text = timestampText(unit, zoned, separator);
      const type = `timestamp(${unit.toLowerCase()}${zoned ? ', utc' : ''})`;
      const write = timestampWriter(unit, zoned);
      return {
        type,
        targetType: zoned ? TIMESTAMPTZ : TIMESTAMP,
        text: (raw) => text(raw as bigint),
        write: (raw, out) => write(raw as bigint, out),
      };
    }
    case 'BSON':
    case 'GEOMETRY':
    case 'GEOGRAPHY':
      return { ...unannotated(element, separator), type: logical.type.toLowerCase() };
    default:
      if (logical) throw new Unsupported(`the type ${logical.type ?? 'of a later version of Parquet'}`);
      return unannotated(element, separator);
  }
}

/** Older writers give only a converted type. */
function logicalOf({ converted_type: name, precision = 0, scale = 0 }: SchemaElement): LogicalType | undefined {
  if (name === undefined) return undefined;
  if (name === 'UTF8') return { type: 'STRING' };
  if (name === 'DECIMAL') return { type: name, precision, scale };
  const [kind, detail] = name.split('_');
  if (kind === 'INT' || kind === 'UINT') return { type: 'INTEGER', bitWidth: Number(detail), isSigned: kind === 'INT' };
  if (kind === 'TIME' || kind === 'TIMESTAMP')
    return { type: kind, unit: detail === 'MILLIS' ? detail : 'MICROS', isAdjustedToUTC: true };
  return { type: name } as LogicalType;
}

function unannotated({ type }: SchemaElement, separator: string): Scalar {
  switch (type) {
    case 'BOOLEAN':
      return { type: 'boolean', targetType: 'boolean', text: (raw) => (raw ? 'true' : 'false'), bare: true };
    case 'INT32':
      return integer(32, true);
    case 'INT64':
      return integer(64, true);
    case 'FLOAT':
      return { type: 'float', targetType: 'real', text: floatText, bare: true };
    case 'DOUBLE':
      return { type: 'double', targetType: 'double precision', text: floatText, bare: true };
    case 'INT96': {
      const text = timestampText('NANOS', false, separator);
      return { type: 'int96', targetType: TIMESTAMP, text: (raw) => text(int96Nanoseconds(viewOf(raw as Span))) };
    }
    case 'BYTE_ARRAY':
    case 'FIXED_LEN_BYTE_ARRAY':
      return { type: 'binary', targetType: 'bytea', text: (raw) => `\\x${hex(raw)}` };
    default:
      throw new Unsupported('a type of a later version of Parquet');
  }
}

function integer(bits: number, signed: boolean): Scalar {
  const needed = signed ? bits : bits + 1;
  return {
    type: `${signed ? '' : 'u'}int${bits}`,
    targetType: needed <= 16 ? 'smallint' : needed <= 32 ? 'integer' : needed <= 64 ? 'bigint' : 'numeric(20,0)',
    text: signed ? String : (raw) => String(typeof raw === 'bigint' ? BigInt.asUintN(64, raw) : (raw as number) >>> 0),
    write: (raw, out) => (signed || Number(raw) >= 0) && writeScaled(Number(raw), 0, out),
    bare: true,
  };
}

function decimal(precision: number, scale: number): Scalar {
  const type = `decimal(${precision},${scale})`;
  if (!(precision >= 1 && precision <= MAX_PRECISION && scale >= 0 && scale <= precision))
    throw new Unsupported(`the type ${type}`);
  const text = (raw: Raw): Text => {
    const unscaled = String(typeof raw === 'object' ? twosComplement(raw) : raw);
    const sign = unscaled[0] === '-' ? '-' : '';
    const digits = sign ? unscaled.slice(1) : unscaled;
    const padded = digits.padStart(scale + 1, '0');
    const written = scale === 0 ? unscaled : `${sign}${padded.slice(0, -scale)}.${padded.slice(-scale)}`;
    return digits.length <= precision ? written : { written, expected: `a ${type}`, isExact: true };
  };
  const limit = POWERS[precision] ?? Infinity;
  const write: Scalar['write'] = (raw, out) => {
    const unscaled = Number(typeof raw === 'object' ? twosComplement(raw) : raw);
    return Math.abs(unscaled) < limit && writeScaled(unscaled, scale, out);
  };
  return { type, targetType: `numeric(${precision},${scale})`, text, write, bare: true };
}

function writeScaled(unscaled: number, scale: number, out: CopyBuffer): boolean {
  const power = POWERS[scale];
  if (power === undefined || !Number.isSafeInteger(unscaled)) return false;
  if (unscaled < 0) out.putByte(MINUS);
  const digits = Math.abs(unscaled);
  const fraction = scale === 0 ? 0 : digits % power;
  out.putDigits((digits - fraction) / power);
  if (scale === 0) return true;
  out.putByte(POINT);
  out.putDigits(fraction, scale);
  return true;
}

function twosComplement(span: Span): number | bigint {
  const { bytes, start, end } = span;
  let value = start < end ? ((bytes[start] as number) << 24) >> 24 : 0;
  for (let at = start + 1; at < end; at++) {
    if (Math.abs(value) >= 2 ** 44) return BigInt.asIntN((end - start) * 8, BigInt(`0x${hex(span)}`));
    value = value * 256 + (bytes[at] as number);
  }
  return value;
}

function floatText(raw: Raw): string {
  return Object.is(raw, -0) ? '-0' : String(raw);
}

function intervalText(raw: Raw): Text {
  const [months = 0, days = 0, milliseconds] = [0, 4, 8].map((at) => viewOf(raw as Span).readUInt32LE(at));
  const written = `${months} months ${days} days ${milliseconds} milliseconds`;
  return Math.max(months, days) < 2 ** 31 ? written : { written, expected: "within PostgreSQL's range", isExact: true };
}

function hex(raw: Raw): string {
  const { bytes, start, end } = raw as Span;
  return bytes.toString('hex', start, end);
}

function writeString(raw: Raw, out: CopyBuffer): boolean {
  const { bytes, start, end } = raw as Span;
  const { size } = out;
  if (out.putText(bytes, start, end)) return true;
  out.size = size;
  return false;
}

function stringText(raw: Raw): Text {
  const span = raw as Span;
  const text = span.bytes.toString(undefined, span.start, span.end);
  if (!text.includes('\0') && (!text.includes('\ufffd') || isUtf8(viewOf(span)))) return text;
  return { written: `\\x${hex(span)}`, expected: STORABLE_TEXT };
}

const scanner = new Scanner();

function jsonText(raw: Raw): Text {
  const written = stringText(raw);
  if (typeof written !== 'string') return written;
  try {
    const expected = scanner.flawOf(written);
    return expected ? { written, expected, isExact: true } : written;
  } catch (error) {
    if (error instanceof NotJson) return { written, expected: 'valid JSON', isExact: true };
    if (error instanceof TooDeep) return { written, expected: `JSON of at most ${MAX_DEPTH} levels`, isExact: true };
    throw error;
  }
}
