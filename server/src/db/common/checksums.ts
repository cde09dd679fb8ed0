/**
 * A row's checksum is 60 bits of a hash of its values' texts, and each dialect spells those texts alike.
 * Where two spellings differ, equal rows look different and are read again, so that costs time and loses nothing.
 */
import type { FieldMetadata } from './metadata';

/** PostgreSQL's own hash is several times quicker, and SHA-256 is the one that it shares with MySQL. */
export type Hash = 'postgres' | 'sha256';

export const BUCKETS = 1024;
/** The checksum, and so the bucket, of a row that the source could not sum up. It never counts as equal. */
export const NO_CHECKSUM = -1;
export const SEPARATOR_CODE = 31;
export const NULL_CODE = 30;

/** `rows` selects the columns `names` and `checksum`, in such a way that the planner works that out only once. */
export function checksumStatement(rows: string, names: string[], { list }: Pick<ChecksumRequest, 'list'>): string {
  const bucket = `checksum % ${BUCKETS}`;
  if (!list) return `select ${bucket}, sum(checksum) from (${rows}) as summed group by ${bucket}`;
  const chosen = 'buckets' in list ? `\nwhere ${bucket} in (${list.buckets.join(', ')})` : '';
  return `select ${[...names, 'checksum'].join(', ')} from (${rows}) as summed${chosen}`;
}

export interface ChecksumRequest {
  /** The fields that a row's checksum covers. */
  of: FieldMetadata[];
  /**
   * Lists the read's `fields` and the checksum of each row in these buckets, or of each that was written since an
   * earlier clock's `horizon`. Without it, the answer is each bucket's number and the sum of its checksums.
   */
  list?: { buckets: number[] } | { writtenSince: string };
}
