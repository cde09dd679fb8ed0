/** The event that describes a table ahead of its rows. zongji's own reading shifts the columns that follow a VECTOR. */
import { Cursor } from './log-cursor';
import { HEADER_BYTES } from './log-events';

export const TYPE = {
  tiny: 1,
  short: 2,
  long: 3,
  float: 4,
  double: 5,
  longLong: 8,
  int24: 9,
  date: 10,
  year: 13,
  varchar: 15,
  bit: 16,
  timestamp: 17,
  datetime: 18,
  time: 19,
  compressedBlob: 140,
  compressedVarchar: 141,
  vector: 242,
  json: 245,
  decimal: 246,
  enum: 247,
  set: 248,
  blob: 252,
  string: 254,
  geometry: 255,
};

export interface Column {
  type: number;
  /** How many bytes a value has; or, with `isCounted`, the length that precedes it. */
  width: number;
  isCounted?: boolean;
  /** The digits of a decimal, or the bytes of a BINARY. */
  size?: number;
  scale?: number;
  /** Only with `binlog_row_metadata=FULL`, as are the labels. */
  name?: string;
  labels?: Buffer[];
}

export interface TableMap {
  id: number;
  database: string;
  table: string;
  /** Undefined where one has a type whose width the log does not give, as have times in the format before MySQL 5.6. */
  columns(): Column[] | undefined;
}

const WIDTHS = {
  [TYPE.tiny]: 1,
  [TYPE.short]: 2,
  [TYPE.int24]: 3,
  [TYPE.long]: 4,
  [TYPE.longLong]: 8,
  [TYPE.date]: 3,
  [TYPE.year]: 1,
};
const WHOLE_SECONDS = { [TYPE.timestamp]: 4, [TYPE.datetime]: 5, [TYPE.time]: 3 };
const [NAMES, SET_LABELS, ENUM_LABELS] = [4, 5, 6];

export function tableMapOf(event: Buffer): TableMap {
  const cursor = new Cursor(event, HEADER_BYTES);
  const id = cursor.integer(6);
  cursor.skip(2);
  const name = (): string =>
    cursor
      .bytes(cursor.integer(1) + 1)
      .toString()
      .slice(0, -1);
  return { id, database: name(), table: name(), columns: () => columnsOf(new Cursor(event, cursor.at)) };
}

function columnsOf(cursor: Cursor): Column[] | undefined {
  const types = [...cursor.counted()];
  const details = new Cursor(cursor.counted());
  const columns: Column[] = [];
  for (const type of types) {
    const column = columnOf(type, details);
    if (!column) return undefined;
    columns.push(column);
  }
  cursor.skip(Math.ceil(columns.length / 8));
  while (cursor.hasMore) {
    const [kind, values] = [cursor.integer(1), new Cursor(cursor.counted())];
    if (kind === NAMES) for (const column of columns) column.name = values.counted().toString();
    if (kind !== SET_LABELS && kind !== ENUM_LABELS) continue;
    for (const column of columns.filter(({ type }) => type === (kind === SET_LABELS ? TYPE.set : TYPE.enum)))
      column.labels = Array.from({ length: values.packed() }, () => values.counted());
  }
  return columns;
}

function columnOf(type: number, details: Cursor): Column | undefined {
  switch (type) {
    case TYPE.float:
    case TYPE.double:
      return { type, width: details.integer(1) };
    case TYPE.timestamp:
    case TYPE.datetime:
    case TYPE.time: {
      const scale = details.integer(1);
      return { type, scale, width: (WHOLE_SECONDS[type] ?? 0) + Math.ceil(scale / 2) };
    }
    case TYPE.decimal: {
      const [size, scale] = [details.integer(1), details.integer(1)];
      return { type, size, scale, width: decimalBytes(size - scale) + decimalBytes(scale) };
    }
    case TYPE.bit:
      return { type, width: Math.sign(details.integer(1)) + details.integer(1) };
    case TYPE.varchar:
    case TYPE.compressedVarchar:
      return { type, isCounted: true, width: details.integer(2) > 255 ? 2 : 1 };
    case TYPE.blob:
    case TYPE.compressedBlob:
    case TYPE.json:
    case TYPE.geometry:
    case TYPE.vector:
      return { type, isCounted: true, width: details.integer(1) };
    case TYPE.string: {
      const [real, low] = [details.integer(1), details.integer(1)];
      if (real === TYPE.enum || real === TYPE.set) return { type: real, width: low };
      // Two more bits of the length are kept, inverted, in the type.
      const size = (((real & 0x30) ^ 0x30) << 4) + low;
      return { type, size, isCounted: true, width: size > 255 ? 2 : 1 };
    }
    default: {
      const width = WIDTHS[type];
      return width === undefined ? undefined : { type, width };
    }
  }
}

/** Nine digits take four bytes. */
export function decimalBytes(digits: number): number {
  return Math.floor(digits / 9) * 4 + Math.ceil((digits % 9) / 2);
}
