/** Which versions of PostgreSQL can be used, and what differs between them. */
import type { FieldMetadata } from '../../catalog/metadata';
import { Failure } from '../../protocol/failure';
import { DatabaseFailure } from '../database-failure';
import type { ReadRequest } from '../source';

/** 15 is the first whose unique indexes can take NULL for equal to NULL. */
const OLDEST = { source: 13, target: 15 };
const INFINITE_INTERVALS_SINCE = 17;
const INVALID_TIME = '22007';

export type Use = keyof typeof OLDEST;

/** An item of a select list. Every version understands it. */
export const VERSION = `pg_catalog.current_setting('server_version_num') as version`;

/** The major version, from `server_version_num`. Refuses a server that is too old for its use. */
export function supportedMajor(name: string, version: string, use: Use): number {
  const major = Math.floor(Number(version) / 10_000);
  if (major >= OLDEST[use]) return major;
  const shown = major < 10 ? `${major}.${Math.floor(Number(version) / 100) % 100}` : major;
  throw new Failure(
    `Connection "${name}" is PostgreSQL ${shown}, but a ${use} must be ${OLDEST[use]} or later. ` +
      'Upgrade it, or use another server.',
  );
}

/**
 * The fields that must not travel in binary. The bytes of an infinite interval are a finite one to an older server, and
 * the other way round, so it would be altered without a word. As text it is refused.
 */
export function ambiguousFields({ fields, targetMajor }: ReadRequest, sourceMajor: number): FieldMetadata[] {
  const hasInfinity = (major: number): boolean => major >= INFINITE_INTERVALS_SINCE;
  if (targetMajor === undefined || hasInfinity(sourceMajor) === hasInfinity(targetMajor)) return [];
  return fields.filter(({ targetType }) => targetType.startsWith('interval'));
}

/** Adds cause and remedy where the target refused an infinite interval in one of the `ambiguous` fields. */
export function explainRefusal(error: unknown, ambiguous: FieldMetadata[]): unknown {
  const refused = error instanceof DatabaseFailure && error.code === INVALID_TIME && error.message.includes('infinity');
  if (!refused || ambiguous.length === 0) return error;
  return new Failure(
    `Field ${ambiguous.map(({ name }) => `"${name}"`).join(' or ')} holds an infinite interval, which a target ` +
      `before PostgreSQL ${INFINITE_INTERVALS_SINCE} cannot store. Upgrade the target, disable the field, or leave ` +
      'such rows out with isfinite() in "where".',
    { cause: error },
  );
}
