import { Failure } from '../../protocol/failure';

/**
 * What became of the connection: it was never made, it was lost, or it was lost after COMMIT had been sent, so that
 * the transaction may have committed.
 */
export type Breakdown = 'unreached' | 'lost' | 'in-doubt';

/** A database refused a statement or the connection. The message names the connection, the cause and a remedy. */
export class DatabaseFailure extends Failure {
  override name = 'DatabaseFailure';
  readonly breakdown: Breakdown | undefined;

  constructor(
    message: string,
    /** The SQLSTATE, or the system's error code where no server answered. */
    readonly code: string | undefined,
    options?: ErrorOptions & { breakdown?: Breakdown },
  ) {
    super(message, options);
    this.breakdown = options?.breakdown;
  }
}

export function breakdownOf(error: unknown): Breakdown | undefined {
  return error instanceof DatabaseFailure ? error.breakdown : undefined;
}

/** The errors that the same work may well not meet a moment later. No other is ever retried. */

const POSTGRES = new Set([
  '40001', // serialization failure, or a conflict with a standby's recovery
  '40P01', // deadlock
  '53300', // too many connections
  '57P01', // shutting down, or the session was ended
  '57P02', // restarting after a crash
  '57P03', // starting up
]);

const MYSQL = new Set([
  1040, // too many connections
  1053, // shutting down
  1203, // too many connections of this user
  1213, // deadlock
]);

/** No server answered. */
const UNANSWERED = new Set([
  'EAI_AGAIN',
  'ECONNREFUSED',
  'ECONNRESET',
  'EHOSTUNREACH',
  'ENETUNREACH',
  'ENOENT',
  'EPIPE',
  'ETIMEDOUT',
]);

/** A server that has not answered yet is more likely misnamed or off than restarting, which `reached` tells apart. */
export function isTransient(error: unknown, reached = true): boolean {
  if (!(error instanceof DatabaseFailure)) return false;
  const { breakdown, code = '' } = error;
  if (breakdown === 'lost' || breakdown === 'in-doubt') return true;
  const number = errorNumber(error);
  if (number !== undefined) return MYSQL.has(number);
  return POSTGRES.has(code) || (breakdown === 'unreached' && reached && UNANSWERED.has(code));
}

/** MySQL's own number for an error. */
export function errorNumber(error: unknown): number | undefined {
  if (error instanceof DatabaseFailure) return errorNumber(error.cause);
  const errno = error instanceof Error && 'errno' in error ? error.errno : undefined;
  return typeof errno === 'number' && errno > 0 ? errno : undefined;
}

export const UNIQUE_VIOLATION = '23505';
