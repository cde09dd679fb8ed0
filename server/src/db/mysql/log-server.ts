/** What the server says of its binary log. */
import { errorNumber } from '../common/database-failure';
import type { Querier } from './querier';
import { quoteText } from './quote';
import type { Place } from './log-place';

export interface LogServer {
  isMariaDb: boolean;
  database: string;
  login: string;
  /** The global ones that bear on the log, of which each server has only some. */
  settings: Map<string, string>;
  /** Is the same for two names of one table. */
  tableKey(database: string, table: string): string;
}

export interface LogStatus extends Place {
  filters: string[];
}

const SETTINGS = [
  'version',
  'log_bin',
  'binlog_format',
  'binlog_row_metadata',
  'binlog_order_commits',
  'gtid_mode',
  'log_slave_updates',
  'log_replica_updates',
  'wsrep_on',
  'lower_case_table_names',
  'innodb_native_foreign_keys',
];
const SYNTAX_ERROR = 1064;

export async function logServer(session: Querier): Promise<LogServer> {
  const settings = await named(session, 'global variables', SETTINGS);
  const folds = settings.get('lower_case_table_names') !== '0';
  return {
    isMariaDb: settings.get('version')?.includes('MariaDB') ?? false,
    database: await session.value('select database()'),
    login: await session.value('select current_user()'),
    settings,
    tableKey: (database, table) => (folds ? `${database}\0${table}`.toLowerCase() : `${database}\0${table}`),
  };
}

export async function named(session: Querier, list: string, names: string[]): Promise<Map<string, string>> {
  const rows = await session.run(`show ${list} where variable_name in (${names.map(quoteText).join()})`);
  return new Map(rows.map((row) => [row.Variable_name?.toLowerCase() ?? '', row.Value ?? '']));
}

/** Its place is the end of what is logged, of which not all need be visible yet. */
export async function logStatus(session: Querier): Promise<LogStatus> {
  const [row = {}] = await inEitherSpelling(session, 'show master status', 'show binary log status');
  const filters = [row.Binlog_Do_DB && 'binlog_do_db', row.Binlog_Ignore_DB && 'binlog_ignore_db'];
  return { file: row.File ?? '', offset: Number(row.Position), filters: filters.flatMap((name) => name || []) };
}

/** From the oldest to the newest, each with its size for `offset`. */
export async function logFiles(session: Querier): Promise<Place[]> {
  const rows = await session.run('show binary logs');
  return rows.map((row) => ({ file: row.Log_name ?? '', offset: Number(row.File_size) }));
}

export async function isReplica(session: Querier, { isMariaDb }: LogServer): Promise<boolean> {
  const first = isMariaDb ? 'show all slaves status' : 'show replica status';
  return (await inEitherSpelling(session, first, 'show slave status')).length > 0;
}

function inEitherSpelling(session: Querier, one: string, other: string): Promise<Record<string, string | null>[]> {
  return session.run(one).catch((error: unknown) => {
    if (errorNumber(error) !== SYNTAX_ERROR) throw error;
    return session.run(other);
  });
}
