/** Finds the earliest stamp that a row not yet committed can carry. The session's zone must be UTC. */
import { randomInt, randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { errorNumber } from '../common/database-failure';
import type { ObjectMetadata } from '../common/metadata';
import type { Value } from '../common/session';
import type { BlindSpot, SourceClock } from '../common/source';
import type { Connection } from './connection';
import { quoteText } from './quote';

export interface OpenTransactions extends Pick<SourceClock, 'blindSpot'> {
  oldestOpen: string;
  /** Some transaction has written rows that it has not committed. */
  hasWriters: boolean;
}

interface Statements {
  oldest: string;
  replica: Value;
}

interface Transactions {
  oldest: Value;
  writers: Value;
  detached: Value;
  fresh: Value;
}

/** InnoDB refreshes its list only once nobody has looked at it for this long. */
const LIST_CACHE_MS = 100;
const ATTEMPTS = 8;
const NO_PRIVILEGE = 1227;
const UNKNOWN_SYNTAX = 1064;
/** What MySQL answers to XA RECOVER without its privilege. */
const XA_REFUSED = 1401;

/** InnoDB, and those in which a transaction is one statement. */
const LOCAL_ENGINES =
  "'INNODB', 'MYISAM', 'MRG_MYISAM', 'ARIA', 'MEMORY', 'CSV', 'ARCHIVE', 'BLACKHOLE', 'SEQUENCE', 'PERFORMANCE_SCHEMA'";

// NOW() is the start of a statement, which can wait for a table's lock before its transaction begins.
const STATEMENTS = `
  select coalesce(now(6) - interval (max(if(command in ('Query', 'Execute', 'Bulk_execute'), time, null)) + 1) second,
      now(6)) as oldest,
    @@global.read_only or max(user = 'system user' and command <> 'Daemon') as replica
  from information_schema.processlist where id <> connection_id()`;

/** Call it outside a transaction and before the snapshot: one that commits in between would be in neither. */
export async function openTransactions(connection: Connection): Promise<OpenTransactions> {
  const [statements] = await connection.run<Statements>(STATEMENTS);
  const transactions = await listTransactions(connection);
  const oldest = [statements?.oldest, transactions?.oldest].filter(Boolean).sort()[0];
  const blindSpot = await blindSpotOf(connection, statements, transactions);
  return { oldestOpen: `${oldest}+00`, hasWriters: transactions?.writers === '1', ...(blindSpot && { blindSpot }) };
}

/** The lists above know of this server's own engines, and uncommitted stamps can be looked for only in a table. */
export async function blindSpotOfObject(
  connection: Connection,
  object: ObjectMetadata,
  { hasWriters }: OpenTransactions,
): Promise<BlindSpot | undefined> {
  if (object.kind !== 'table' && hasWriters)
    return { cause: `it is a ${object.kind}, and the source has uncommitted rows` };
  const engines =
    object.kind === 'table'
      ? `tables where table_schema = database() and table_name = ${quoteText(object.name)}`
      : "engines where support in ('YES', 'DEFAULT')";
  const [foreign] = await connection.run(
    `select engine as name from information_schema.${engines} and upper(engine) not in (${LOCAL_ENGINES}) limit 1`,
  );
  return foreign && { cause: `it may read a table of the engine ${foreign.name}, whose transactions are not listed` };
}

async function blindSpotOf(
  connection: Connection,
  statements: Statements | undefined,
  transactions: Transactions | undefined,
): Promise<BlindSpot | undefined> {
  const hasRows = async (sql: string): Promise<boolean> => (await ifAllowed(connection, sql)).length > 0;
  if (statements?.replica === '1' || (await hasRows('show replica status')))
    return { cause: 'the source is a replica', remedy: 'read from the primary' };
  if (!transactions) return { cause: 'the login cannot see other sessions', remedy: 'grant it PROCESS' };
  if (transactions.detached === '1' || (await hasRows('xa recover')))
    return { cause: 'the source has prepared XA transactions' };
  if (transactions.fresh === '1') return undefined;
  return { cause: 'another session reads information_schema.innodb_trx so often that the server does not refresh it' };
}

/** The list is fresh if it shows this very statement, which takes a transaction of its own. */
async function listTransactions(connection: Connection): Promise<Transactions | undefined> {
  await connection.run('start transaction with consistent snapshot, read only');
  try {
    for (let attempt = 1; ; attempt++) {
      const [row] = await ifAllowed<Transactions>(connection, transactionsQuery(randomUUID()));
      if (!row || row.fresh === '1' || attempt === ATTEMPTS) return row;
      await setTimeout(LIST_CACHE_MS + randomInt(10, attempt * LIST_CACHE_MS));
    }
  } finally {
    await connection.abandon();
  }
}

// `trx_started` is in the system's zone. It comes a moment after its first statement's NOW(), hence the second.
function transactionsQuery(mark: string): string {
  return `select max(trx_query like '%${mark}%') as fresh,
      min(if(trx_is_read_only, null, convert_tz(trx_started, 'SYSTEM', '+00:00'))) - interval 1 second as oldest,
      max(trx_rows_modified > 0) as writers,
      max(trx_mysql_thread_id = 0 and trx_rows_modified > 0) as detached
    from information_schema.innodb_trx`;
}

/** No rows where the login may not ask, or the server is too old to be asked. */
async function ifAllowed<Row>(connection: Connection, sql: string): Promise<Row[]> {
  try {
    return await connection.run<Row>(sql);
  } catch (error) {
    if ([NO_PRIVILEGE, UNKNOWN_SYNTAX, XA_REFUSED].includes(errorNumber(error) ?? 0)) return [];
    throw error;
  }
}
