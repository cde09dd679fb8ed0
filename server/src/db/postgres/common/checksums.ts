import { NULL_CODE, SEPARATOR_CODE, type Hash } from '../../common/checksums';

/** SQL for a value of `type`, as `format_type` spells that. */
export interface TypedValue {
  value: string;
  type: string;
}

export function checksumOf(values: TypedValue[], hash: Hash = 'postgres'): string {
  const texts = `array[${values.map(checksumText).join(', ')}]`;
  const row = `pg_catalog.array_to_string(${texts}, pg_catalog.chr(${SEPARATOR_CODE}), pg_catalog.chr(${NULL_CODE}))`;
  if (hash === 'postgres') return `(pg_catalog.hashtextextended(${row}, 0) & ${2n ** 60n - 1n})`;
  const digest = `pg_catalog.sha256(pg_catalog.convert_to(${row}, pg_catalog.getdatabaseencoding()))`;
  return `('x' || pg_catalog.encode(${digest}, 'hex'))::bit(60)::bigint`;
}

/** A text that is the same in any time zone, and in a column that was widened. */
export function checksumText({ value, type }: TypedValue): string {
  return `${plainValue(value, type.replace(/\([^)]*\)/, ''))}::text collate "C"`;
}

function plainValue(value: string, type: string): string {
  switch (type) {
    case 'numeric':
      return `pg_catalog.trim_scale(${value})`;
    case 'real':
    case 'double precision':
      return `pg_catalog.trim_scale((${value})::float8::text::numeric)`;
    case 'boolean':
      return `(${value})::integer`;
    case 'timestamp with time zone':
      return `(${value} at time zone 'UTC')`;
    case 'bytea':
      return `pg_catalog.encode(pg_catalog.sha256(${value}), 'hex')`;
    case 'inet':
      return `pg_catalog.abbrev(${value})`;
    default:
      return `(${value})`;
  }
}
