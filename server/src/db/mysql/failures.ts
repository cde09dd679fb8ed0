/** Turns what the server reports into a message with a cause and a remedy. */
import { Failure, messageOf } from '../../protocol/failure';
import { DatabaseFailure, errorNumber } from '../common/database-failure';
import { connectFailure as systemConnectFailure } from '../common/connection-failures';

const TRY_AGAIN = 'Another session was in the way; run it again.';
const GRANT = 'Have that privilege granted to the login, or use another login.';
const LOGIN = 'Check the user name, the password, and from where and how (TLS) that user may log in.';
const FEWER_JOBS = 'Use fewer `--jobs`, or raise the limit on the server.';

const DISK_FULL = "Free some space on the server's disk or in its `tmpdir`, then run it again.";

const REMEDIES: Record<number, string> = {
  3: DISK_FULL,
  1021: DISK_FULL,
  1040: FEWER_JOBS,
  1044: `Check the database's name. ${GRANT}`,
  1045: LOGIN,
  1049: "Check the database's name.",
  1114: DISK_FULL,
  1130: LOGIN,
  1142: GRANT,
  1143: GRANT,
  1203: FEWER_JOBS,
  1205: TRY_AGAIN,
  1213: TRY_AGAIN,
  1226: FEWER_JOBS,
  1227: GRANT,
  1356: 'Fix the view in the source.',
  1412: TRY_AGAIN,
  1698: LOGIN,
  1792: 'Sources and queries on a server are only read.',
  3159: 'Set `sslmode=require` in the connection.',
};

/** Server shut down, connection killed, idle for too long. */
const LAST_WORDS = [1053, 1927, 4031];

export function endsConnection(error: Error): boolean {
  return ('fatal' in error && error.fatal === true) || LAST_WORDS.includes(errorNumber(error) ?? 0);
}

export function statementFailure(name: string, error: unknown): Failure {
  return error instanceof Failure ? error : serverFailure(`Connection "${name}"`, error);
}

/** `place` says where the attempt went, without a password. */
export function connectFailure(name: string, place: string, error: unknown): Failure {
  if (errorNumber(error) === undefined) return systemConnectFailure(name, place, error);
  return serverFailure(`Connection "${name}" could not connect to ${place}`, error);
}

function serverFailure(lead: string, error: unknown): DatabaseFailure {
  const remedy = REMEDIES[errorNumber(error) ?? 0];
  const state = error instanceof Error && 'sqlState' in error ? String(error.sqlState) : undefined;
  const message = `${lead}: ${messageOf(error).replace(/\.$/, '')}.${remedy ? ` ${remedy}` : ''}`;
  return new DatabaseFailure(message, state, { cause: error });
}
