import { NO_CHECKSUM, NULL_CODE, SEPARATOR_CODE } from '../common/checksums';
import type { ReadRequest } from '../common/source';

/** SQL for a value as a read selects it, a time in UTC, and the type that it gets in the target. */
interface TypedValue {
  value: string;
  targetType: string;
}

/** The request with the fields that the answer has. */
export function withSummaryFields(request: ReadRequest): ReadRequest {
  const number = { name: 'checksum', type: 'bigint', targetType: 'bigint', nullable: false };
  return { ...request, fields: request.checksums?.list ? [...request.fields, number] : [number, number] };
}

/** A text longer than `max_allowed_packet` is NULL, and so is then the digest. */
export function checksumOf(values: TypedValue[]): string {
  const texts = values.map((each) => `if(${each.value} is null, char(${NULL_CODE}), cast(${textOf(each)} as binary))`);
  const row = `concat(${texts.join(`, char(${SEPARATOR_CODE}), `)})`;
  return `ifnull(cast(conv(left(sha2(${row}, 256), 15), 16, 10) as signed), ${NO_CHECKSUM})`;
}

/** As `checksumText` spells the value in PostgreSQL. */
function textOf({ value, targetType }: TypedValue): string {
  if (targetType === 'bytea') return `sha2(${value}, 256)`;
  if (targetType.startsWith('timestamp')) return trimmed(`cast(${value} as datetime(6))`);
  if (targetType === 'interval') return trimmed(`cast(${value} as time(6))`);
  if (/^numeric\(\d+,[1-9]/.test(targetType)) return trimmed(value);
  if (targetType === 'real' || targetType === 'double precision') {
    const fitsDecimal = `${value} = 0 or abs(${value}) between 1e-12 and 1e30`;
    return `if(${fitsDecimal}, ${trimmed(`cast(${value} as decimal(65, 30))`)}, concat(${value}))`;
  }
  return `convert(${value} using utf8mb4)`;
}

/** Without the zeros that end its fraction. */
function trimmed(value: string): string {
  return `trim(trailing '.' from trim(trailing '0' from concat(${value})))`;
}
