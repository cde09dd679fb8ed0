/** The source's table, as the model knows it. */

/** Values are text. A time is in UTC, as `2024-01-31 12:00:00.000`. */
export type Values = Record<string, string | null>;

export type FieldType = 'integer' | 'bigint' | 'time' | 'varchar(8)' | 'varchar(40)';

export interface Field {
  name: string;
  type: FieldType;
  /** Its name at the last load that succeeded, if it is still the same field of the same table. */
  loadedAs?: string;
}

/** DDL leaves these alone. `v` is new with every insert and update, so it names one version of a row. */
export const FIXED_FIELDS: Field[] = [
  { name: 'id', type: 'integer' },
  { name: 'grp', type: 'integer' },
  { name: 'at', type: 'time' },
  { name: 'seq', type: 'integer' },
  { name: 'v', type: 'varchar(40)' },
];

export interface SourceRow {
  values: Values;
  /** How many loads had succeeded when it was written, and when it was committed. */
  writtenAfter: number;
  committedAfter: number;
  /** Where each stamp that moves on by itself came from. Any other is backdated, as far as a watermark can tell. */
  origins: { at?: 'clock' | 'lagging clock' | 'old transaction'; seq?: 'counter'; id?: 'counter' };
}

export interface Table {
  name: string;
  primaryKey: boolean;
  fields: Field[];
  /** Those that are committed. */
  rows: SourceRow[];
}

export function timeText(milliseconds: number): string {
  return new Date(milliseconds).toISOString().replace('T', ' ').replace('Z', '');
}

/** A watermark's value as a number: an integer, or a time's milliseconds. A time that names a zone is in UTC. */
export function rank(text: string): number {
  return /^-?\d+$/.test(text) ? Number(text) : Date.parse(`${text.replace(' ', 'T').replace(/\+00$/, '')}Z`);
}

export function highest(rows: Values[], field: string): number | undefined {
  const ranks = rows.flatMap(({ [field]: value }) => (value == null ? [] : [rank(value)]));
  return ranks.length > 0 ? Math.max(...ranks) : undefined;
}
