import { errorNumber } from '../common/database-failure';
import type { Querier } from './querier';

const YEAR_SECONDS = 31_536_000;
/** The most that a server on Windows takes. */
const IDLE_SECONDS = 2_147_483;
const NEEDS_PRIVILEGE = 1227;
const UNLIMITED = '18446744073709551615';

/** What the server's configuration could otherwise alter, cut short or time out. Each server has only some of these. */
const SETTINGS: Record<string, string | number> = {
  time_zone: "'+00:00'",
  sql_mode: "'ALLOW_INVALID_DATES'",
  sql_select_limit: UNLIMITED,
  sql_big_selects: 1,
  sql_auto_is_null: 0,
  autocommit: 1,
  completion_type: 0,
  lc_time_names: "'en_US'",
  sql_notes: 0,
  // The server waits for as long as the target holds the rows back.
  net_write_timeout: YEAR_SECONDS,
  wait_timeout: IDLE_SECONDS,
  max_execution_time: 0,
  max_statement_time: 0,
  idle_transaction_timeout: 0,
  idle_readonly_transaction_timeout: 0,
};

const SHAPING = ['time_zone', 'sql_mode', 'sql_select_limit', 'sql_auto_is_null', 'autocommit', 'lc_time_names'];

/** Puts back what decides which rows a read gives, and how they are spelt, after a user's own settings. */
export async function pinValueSettings(connection: Querier): Promise<void> {
  await connection.run(`set names utf8mb4, ${SHAPING.map((name) => `session ${name} = ${SETTINGS[name]}`).join()}`);
}

export async function pinSettings(connection: Querier): Promise<void> {
  await connection.run(`set names utf8mb4, sql_select_limit = ${UNLIMITED}`);
  const names = Object.keys(SETTINGS).map((name) => `'${name}'`);
  const known = await connection.run<{ Variable_name: string }>(
    `show session variables where variable_name in (${names.join()})`,
  );
  await connection.run(`set ${known.map(({ Variable_name: name }) => `session ${name} = ${SETTINGS[name]}`).join()}`);
  await connection.run('set session transaction isolation level repeatable read, read only');
  // A warning is all that tells of a value that was cut. MySQL lets only some logins keep more than its 1,024.
  await connection.run('set session max_error_count = 65535').catch((error: unknown) => {
    if (errorNumber(error) !== NEEDS_PRIVILEGE) throw error;
  });
}
