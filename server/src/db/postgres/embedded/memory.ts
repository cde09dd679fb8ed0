/** PGlite has 2 GB of memory, and PostgreSQL holds about six copies of a row while it takes it in. */
import { Failure } from '../../../protocol/failure';
import { readValue } from '../../common/copy-text';
import type { CopyDestination } from '../../common/session';
import type { ReportedError } from '../../common/connection-failures';

const MAX_ROW_MB = 250;
/** As COPY text, in which a binary value takes twice its size. */
export const MAX_ROW_BYTES = MAX_ROW_MB * 1_000_000;

const OUT_OF_MEMORY = '53200';
const REMEDY = 'Use a PostgreSQL server, or leave the large values out with `fields` or `where`.';

/** `start` is the beginning of the row. Its first value is most often its key. */
export function rowTooLarge(connection: string, { columns }: CopyDestination, start: Buffer): Failure {
  const [first = '', ...others] = start.toString().split('\t');
  const row = others.length > 0 ? `the row with ${columns[0]} = ${readValue(first) ?? 'NULL'}` : 'a row';
  return new Failure(
    `Connection "${connection}": ${row} is larger than ${MAX_ROW_MB} MB as text, the most that the embedded database ` +
      `takes in one row. ${REMEDY}`,
  );
}

/** Rows below the limit can still be too large to sort or compare. */
export function withMemoryLimit(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const { code, hint } = error as ReportedError;
  if (code !== OUT_OF_MEMORY || hint) return error;
  return Object.assign(error, { hint: `The embedded database has 2 GB of memory at most. ${REMEDY}` });
}
