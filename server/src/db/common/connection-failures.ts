/** Turns what a database, the driver or the system reports into a message with a cause and a remedy. */
import { Failure, messageOf } from '../../protocol/failure';
import { DatabaseFailure, type Breakdown } from './database-failure';

/** The parts of an error that pg and Node fill in. */
export interface ReportedError {
  message: string;
  code?: string;
  detail?: string;
  hint?: string;
  /** The server's function that raised it: unlike the message, it is the same in every language. */
  routine?: string;
}

const LOST = 'Check the server and the network, then run it again.';
const UNREACHABLE = 'Check the host and port, and that no firewall is in the way.';
const NOT_RUNNING = 'Check that the server is running, and that the host and port are right.';
const UNKNOWN_HOST = "Check the host's name.";
const DISK_FULL = 'Free some disk space, then run it again.';
const TRY_AGAIN = 'Another session was in the way; run it again.';
const ROW_SECURITY =
  'Only some rows would be read. Use a login with BYPASSRLS, or set `options: { rowSecurity: accept }` on the ' +
  'object to load the rows that this login sees.';

const TOO_WIDE =
  "PostgreSQL's limit is 1,600 columns in a table, Tidemark's own included, and about 8,000 bytes in a row, where a " +
  'number takes 8 and a long text 18. Disable some fields under `fields`, or split them over two sources.';

const HUNG_UP = /^Connection (terminated unexpectedly|lost: The server closed)/;

const SYSTEM_CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ENOENT: 'there is no such socket',
  ENOTFOUND: 'the host is unknown',
  EAI_AGAIN: 'the host could not be looked up',
  ETIMEDOUT: 'the server did not answer in time',
  EHOSTUNREACH: 'the host is unreachable',
  ENETUNREACH: 'the network is unreachable',
};

const REMEDIES: Record<string, string> = {
  ECONNREFUSED: NOT_RUNNING,
  ENOENT: NOT_RUNNING,
  ENOTFOUND: UNKNOWN_HOST,
  EAI_AGAIN: UNKNOWN_HOST,
  ETIMEDOUT: UNREACHABLE,
  EHOSTUNREACH: UNREACHABLE,
  ENETUNREACH: UNREACHABLE,
  ENOSPC: DISK_FULL,
  '22P05': 'Use a database whose encoding is UTF8, or change that text.',
  '25006': 'Sources and queries on a server are only read; a target must be a server that accepts writes.',
  '28000': "Check the user name, `sslmode`, and that the server's pg_hba.conf lets this machine in.",
  '28P01': 'Check the user name and the password.',
  '3D000': "Check the database's name, or create it.",
  '40001': TRY_AGAIN,
  '40P01': TRY_AGAIN,
  '42501': 'Have that privilege granted to the login, or use another login.',
  '53100': "Free some space on the database's disk, then run it again.",
  '53300': 'Use fewer `--jobs`, or raise `max_connections` on the server.',
  '53400': 'Raise `temp_file_limit` on the server, or read fewer rows.',
  '55P03': TRY_AGAIN,
  '57P03': 'Wait until the server accepts connections, then run it again.',
};

function reportOf(error: unknown): ReportedError {
  return error instanceof Error ? error : { message: messageOf(error) };
}

function sentence(text: string | undefined): string {
  if (!text) return '';
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

function lacksLocks({ code, hint }: Pick<ReportedError, 'code' | 'hint'>): boolean {
  return code === '53200' && hint?.includes('max_locks_per_transaction') === true;
}

function remedyFor({ code, hint, routine, message }: ReportedError): string | undefined {
  if (routine === 'check_enable_rls') return ROW_SECURITY;
  if (routine === 'RelationGetBufferForTuple' || (code === '54011' && !message.includes('index'))) return TOO_WIDE;
  if (lacksLocks({ code, hint })) {
    return 'Raise `max_locks_per_transaction` on the server, or touch fewer tables at once.';
  }
  return REMEDIES[code ?? ''] ?? hint;
}

function failure(lead: string, error: unknown, remedy: string | undefined, breakdown?: Breakdown): DatabaseFailure {
  const { message, detail, code } = reportOf(error);
  const text = [`${lead}: ${message}`, detail, remedy].map(sentence).filter(Boolean).join(' ');
  return new DatabaseFailure(text, code, { cause: error, breakdown });
}

export function statementFailure(name: string, error: unknown): Failure {
  if (error instanceof Failure) return error;
  return failure(`Connection "${name}"`, error, remedyFor(reportOf(error)));
}

export function lostFailure(name: string, error: unknown): DatabaseFailure {
  const { code = '' } = reportOf(error);
  // A server that cannot write its log ends every session, and will do so again.
  if (code === '53100' || code === 'ENOSPC') return failure(`Connection "${name}" was lost`, error, REMEDIES[code]);
  return failure(`Connection "${name}" was lost`, error, LOST, 'lost');
}

/** For a connection that ended, by `reason`, while COMMIT was under way. */
export function inDoubtFailure(reason: DatabaseFailure): DatabaseFailure {
  return new DatabaseFailure(reason.message, reason.code, { cause: reason.cause, breakdown: 'in-doubt' });
}

/** `place` says where the attempt went, without a password. */
export function connectFailure(name: string, place: string, error: unknown): DatabaseFailure {
  const report = reportOf(error);
  const aboutTls = /certificate|SSL|TLS/.test(report.message);
  const remedy = remedyFor(report) ?? (aboutTls ? 'Check `sslmode` and the certificates.' : undefined);
  const cause = SYSTEM_CAUSES[report.code ?? ''] ?? tlsCause(report.message) ?? report.message;
  const parts = [`Connection "${name}" could not connect to ${place}: ${cause}`, report.detail];
  if (!(error instanceof Failure)) parts.push(remedy ?? NOT_RUNNING);
  // Neither driver has a system's code for a server that hangs up before the login is over.
  const code = HUNG_UP.test(report.message) ? 'ECONNRESET' : report.code;
  const text = parts.map(sentence).filter(Boolean).join(' ');
  return new DatabaseFailure(text, code, { cause: error, breakdown: 'unreached' });
}

/** OpenSSL's message is a line of codes and source files around one phrase. */
function tlsCause(message: string): string | undefined {
  const phrase = /:SSL routines:[^:]*:([^:]+)/.exec(message)?.[1];
  return phrase && `TLS failed (${phrase})`;
}

export function connectTimedOut(): Error {
  return Object.assign(new Error('The connection timed out.'), { code: 'ETIMEDOUT' });
}

export function cancelledFailure(name: string): DatabaseFailure {
  return new DatabaseFailure(`The work on connection "${name}" was cancelled.`, '57014');
}

export function closedFailure(name: string): DatabaseFailure {
  return new DatabaseFailure(`Connection "${name}" is closed.`, '08003');
}

export function isOutOfLocks(error: unknown): error is DatabaseFailure {
  return error instanceof DatabaseFailure && lacksLocks(reportOf(error.cause));
}

export function isRowSecurityFailure(error: unknown): boolean {
  return error instanceof DatabaseFailure && reportOf(error.cause).routine === 'check_enable_rls';
}
