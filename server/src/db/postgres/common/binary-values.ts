import type { ReadRequest } from '../../common/source';

/** A type whose values have one length in binary COPY, and sort as those bytes do. */
export interface OrderedType {
  bytes: number;
  /** The first bit is a sign. */
  signed: boolean;
  /** A value as a constant in SQL. */
  constant(value: Buffer): string;
}

/** Dates and times count days and microseconds from the year 2000, and their extremes stand for the infinities. */
function sinceEpoch(type: string, bytes: number, distance: (count: bigint) => string): OrderedType {
  const constant = (value: Buffer): string => {
    const count = integerOf(value);
    const limit = 1n << BigInt(bytes * 8 - 1);
    if (count === limit - 1n || count === -limit) return `'${count < 0n ? '-' : ''}infinity'::${type}`;
    return `('2000-01-01 00:00+00'::${type} + ${distance(count)})`;
  };
  return { bytes, signed: true, constant };
}

function integer(type: string, bytes: number): OrderedType {
  return { bytes, signed: true, constant: (value) => `'${integerOf(value)}'::${type}` };
}

function integerOf(value: Buffer): bigint {
  return BigInt.asIntN(value.length * 8, BigInt(`0x${value.toString('hex')}`));
}

const microseconds = (count: bigint): string => `interval '${count} microseconds'`;

const ORDERED_TYPES = new Map<string, OrderedType>([
  ['smallint', integer('smallint', 2)],
  ['integer', integer('integer', 4)],
  ['bigint', integer('bigint', 8)],
  ['date', sinceEpoch('date', 4, (days) => `'${days}'::integer`)],
  ['timestamp without time zone', sinceEpoch('timestamp', 8, microseconds)],
  ['timestamp with time zone', sinceEpoch('timestamptz', 8, microseconds)],
  ['uuid', { bytes: 16, signed: false, constant: (value) => `'${value.toString('hex')}'::uuid` }],
]);

/** `type` is spelt as `format_type` spells it. */
export function orderedType(type: string): OrderedType | undefined {
  return ORDERED_TYPES.get(type.replace(/\(\d\)/, ''));
}

/** Negative if the value at `a[atA]` sorts before the one at `b[atB]`, and zero if they are equal. */
export function compareValues(type: OrderedType, a: DataView, atA: number, b: DataView, atB: number): number {
  let order = type.signed ? a.getInt16(atA) - b.getInt16(atB) : a.getUint16(atA) - b.getUint16(atB);
  for (let at = 2; order === 0 && at < type.bytes; at += 2) order = a.getUint16(atA + at) - b.getUint16(atB + at);
  return order;
}

/** The greatest of a field's values, noted as the rows pass. That spares the target a scan of them. */
export class Greatest {
  private value: DataView | undefined;

  constructor(
    /** The field's place in a row, from 0. */
    readonly field: number,
    private readonly typeName: string,
    private readonly type: OrderedType,
  ) {}

  see(bytes: DataView, at: number): void {
    if (this.value && compareValues(this.type, bytes, at, this.value, 0) <= 0) return;
    this.value ??= new DataView(new ArrayBuffer(this.type.bytes));
    for (let part = 0; part < this.type.bytes; part += 2) this.value.setUint16(part, bytes.getUint16(at + part));
  }

  constant(): string {
    return this.value ? this.type.constant(Buffer.from(this.value.buffer)) : `null::${this.typeName}`;
  }
}

export function greatestWatermark({ fields, watermark, format, page }: ReadRequest): Greatest | undefined {
  if (!watermark || format !== 'binary' || page) return undefined;
  const { name, targetType } = watermark.field;
  const field = fields.findIndex((candidate) => candidate.name === name);
  const type = orderedType(targetType);
  return type && field >= 0 ? new Greatest(field, targetType, type) : undefined;
}
