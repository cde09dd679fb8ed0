/** Which versions of PostgreSQL can be used, and what differs between them. */
import { Failure } from '../../../protocol/failure';
import { DatabaseFailure } from '../../common/database-failure';
import type { FieldMetadata } from '../../common/metadata';
import type { ReadRequest } from '../../common/source';

/** 15 is the first whose unique indexes can take NULL for equal to NULL. */
const OLDEST = { source: 13, target: 15 };
const INFINITE_INTERVALS_SINCE = 17;
const INVALID_TIME = '22007';

export type Use = keyof typeof OLDEST;

/** An item of a select list. Every version understands it. */
export const VERSION = `pg_catalog.current_setting('server_version_num') as version`;

/** `server_version_num` as a number. Refuses a server that is too old for its use. */
export function supportedVersion(name: string, version: string, use: Use): number {
  const major = majorOf(Number(version));
  if (major >= OLDEST[use]) return Number(version);
  const shown = major < 10 ? `${major}.${Math.floor(Number(version) / 100) % 100}` : major;
  throw new Failure(
    `Connection "${name}" is PostgreSQL ${shown}, but a ${use} must be ${OLDEST[use]} or later. ` +
      'Upgrade it, or use another server.',
  );
}

/** The fields that must travel as text between these two servers. */
export function unsafeInBinary({ fields, targetVersion }: ReadRequest, sourceVersion: number): FieldMetadata[] {
  if (targetVersion === undefined) return [];
  const hasInfinity = (version: number): boolean => majorOf(version) >= INFINITE_INTERVALS_SINCE;
  // The bytes of an infinite interval are a finite one to an older server, and the other way round.
  const altersIntervals = hasInfinity(sourceVersion) !== hasInfinity(targetVersion);
  // Before 15.5 and 16.1, stray bytes are stored after a tsvector that came in binary, so its row looks changed.
  const padsVectors = targetVersion < 150_005 || targetVersion === 160_000;
  return fields.filter(
    (field) => (altersIntervals && isInterval(field)) || (padsVectors && field.targetType.startsWith('tsvector')),
  );
}

/** Adds cause and remedy where the target refused an infinite interval in one of the `unsafe` fields. */
export function explainRefusal(error: unknown, unsafe: FieldMetadata[]): unknown {
  const intervals = unsafe.filter(isInterval);
  const refused = error instanceof DatabaseFailure && error.code === INVALID_TIME && error.message.includes('infinity');
  if (!refused || intervals.length === 0) return error;
  return new Failure(
    `Field ${intervals.map(({ name }) => `"${name}"`).join(' or ')} holds an infinite interval, which a target ` +
      `before PostgreSQL ${INFINITE_INTERVALS_SINCE} cannot store. Upgrade the target, disable the field, or leave ` +
      'such rows out with isfinite() in "where".',
    { cause: error },
  );
}

function isInterval({ targetType }: FieldMetadata): boolean {
  return targetType.startsWith('interval');
}

function majorOf(version: number): number {
  return Math.floor(version / 10_000);
}
