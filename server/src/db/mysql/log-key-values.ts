/**
 * A key's value in the log, as PostgreSQL's text for the field's `targetType`. zongji's own values are wrong for a
 * negative fraction of a second, the year 0, a timestamp after 2038, a BINARY that ends in zeros, and some character sets.
 */
import { isAscii, isUtf8 } from 'node:buffer';
import { SocketAddress } from 'node:net';
import { decimalBytes, TYPE, type Column } from './log-table-map';

/** Text that only the server can turn into Unicode as a read does. */
export interface Encoded {
  bytes: Buffer;
  charset: string;
}

export interface KeyField {
  name: string;
  /** As `information_schema.columns.column_type` has it. */
  type: string;
  charset?: string;
}

/** Undefined for a value that no read by key can ask for, such as a zero date. */
export function keyValue(bytes: Buffer, column: Column, field: KeyField): string | Encoded | undefined {
  switch (column.type) {
    case TYPE.tiny:
    case TYPE.short:
    case TYPE.int24:
    case TYPE.long:
      return String(isUnsigned(field) ? bytes.readUIntLE(0, bytes.length) : bytes.readIntLE(0, bytes.length));
    case TYPE.longLong:
      return String(isUnsigned(field) ? bytes.readBigUInt64LE() : bytes.readBigInt64LE());
    case TYPE.float:
      return String(bytes.readFloatLE());
    case TYPE.double:
      return String(bytes.readDoubleLE());
    case TYPE.decimal:
      return decimal(bytes, column);
    case TYPE.year:
      return String(bytes.readUInt8() && bytes.readUInt8() + 1900);
    case TYPE.bit:
      return bigEndian(bytes)
        .toString(2)
        .padStart(Number(/\d+/.exec(field.type)), '0');
    case TYPE.date: {
      const packed = bytes.readUIntLE(0, 3);
      return date(packed >> 9, (packed >> 5) & 15, packed & 31);
    }
    case TYPE.datetime:
      return datetime(bytes);
    case TYPE.timestamp:
      return timestamp(bytes);
    case TYPE.time:
      return time(bytes);
    case TYPE.enum:
      return text(column.labels?.[bytes.readUIntLE(0, bytes.length) - 1], field);
    case TYPE.set:
      return members(bytes, column, field);
    case TYPE.string:
      // The log leaves out the padding.
      return field.charset ? text(bytes, field) : binary(Buffer.concat([bytes], column.size), field);
    case TYPE.varchar:
    case TYPE.blob:
      return field.charset ? text(bytes, field) : binary(bytes, field);
    default:
      return undefined;
  }
}

const isUnsigned = ({ type }: KeyField): boolean => type.includes('unsigned');
const bigEndian = (bytes: Buffer): bigint => BigInt(`0x0${bytes.toString('hex')}`);
const padded = (value: number, digits = 2): string => String(value).padStart(digits, '0');

/** Those in which a byte below 128 can be something else than its ASCII character. */
const UNLIKE_ASCII = /^(ucs2|utf16|utf32|swe7|sjis)/;

function text(bytes: Buffer | undefined, { charset = 'binary' }: KeyField): string | Encoded | undefined {
  if (!bytes) return undefined;
  if (!charset.startsWith('utf8') && (UNLIKE_ASCII.test(charset) || !isAscii(bytes))) return { bytes, charset };
  return unicode(bytes);
}

/** PostgreSQL has no text with a NUL in it. */
export function unicode(bytes: Buffer): string | undefined {
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

function members(bytes: Buffer, { labels = [] }: Column, field: KeyField): string | Encoded | undefined {
  const bits = bigEndian(Buffer.from(bytes).reverse());
  const { charset = '' } = field;
  const comma = Buffer.from(
    charset === 'utf16le' ? ',\0' : charset === 'utf32' ? '\0\0\0,' : /^(ucs2|utf16)$/.test(charset) ? '\0,' : ',',
  );
  const chosen = labels.filter((_, index) => (bits >> BigInt(index)) & 1n);
  return text(Buffer.concat(chosen.flatMap((label) => [comma, label]).slice(1)), field);
}

function binary(bytes: Buffer, { type }: KeyField): string {
  const hex = bytes.toString('hex');
  if (type === 'uuid') return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  if (type === 'inet4') return bytes.join('.');
  if (type === 'inet6') return new SocketAddress({ family: 'ipv6', address: hex.replace(/.{4}(?!$)/g, '$&:') }).address;
  return `\\x${hex}`;
}

/** Groups of nine digits around the point, big-endian, with every bit inverted in a negative number. */
function decimal(stored: Buffer, { size = 0, scale = 0 }: Column): string {
  const isNegative = stored.readUInt8() < 0x80;
  const bytes = Buffer.from(stored.map((byte, index) => (isNegative ? ~byte : byte) ^ (index === 0 ? 0x80 : 0)));
  const whole = size - scale;
  const nines = (digits: number): number[] => Array<number>(Math.floor(digits / 9)).fill(9);
  let [digits, at] = ['', 0];
  for (const count of [whole % 9, ...nines(whole), ...nines(scale), scale % 9].filter(Boolean)) {
    digits += padded(bytes.readUIntBE(at, decimalBytes(count)), count);
    at += decimalBytes(count);
  }
  return `${isNegative ? '-' : ''}${BigInt(digits.slice(0, whole))}${scale > 0 ? '.' : ''}${digits.slice(whole)}`;
}

function date(year: number, month: number, day: number): string | undefined {
  const spelt = `${padded(year, 4)}-${padded(month)}-${padded(day)}`;
  return year > 0 && new Date(spelt).getUTCDate() === day ? spelt : undefined;
}

function datetime(bytes: Buffer): string | undefined {
  const packed = bytes.readUIntBE(0, 5) - 2 ** 39;
  const days = Math.floor(packed / 2 ** 17);
  const day = date(Math.floor((days >> 5) / 13), (days >> 5) % 13, days & 31);
  return day && `${day} ${clock(packed % 2 ** 17)}${fraction(bigEndian(bytes.subarray(5)), bytes.length - 5)}`;
}

function timestamp(bytes: Buffer): string | undefined {
  if (bigEndian(bytes) === 0n) return undefined;
  const seconds = new Date(bytes.readUInt32BE() * 1000).toISOString().slice(0, 19).replace('T', ' ');
  return `${seconds}${fraction(bigEndian(bytes.subarray(4)), bytes.length - 4)}+00`;
}

function time(bytes: Buffer): string {
  const signed = bigEndian(bytes) - (1n << BigInt(bytes.length * 8 - 1));
  const [size, bits] = [signed < 0n ? -signed : signed, (bytes.length - 3) * 8];
  return `${signed < 0n ? '-' : ''}${clock(Number(size >> BigInt(bits)))}${fraction(BigInt.asUintN(bits, size), bits / 8)}`;
}

function clock(packed: number): string {
  return `${padded(packed >> 12)}:${padded((packed >> 6) & 63)}:${padded(packed & 63)}`;
}

/** Each byte holds two digits. */
function fraction(value: bigint, bytes: number): string {
  return value === 0n ? '' : `.${padded(Number(value), bytes * 2).replace(/0+$/, '')}`;
}
