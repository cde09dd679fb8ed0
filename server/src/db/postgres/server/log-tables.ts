/** What the server and the tables must be like for the log to have every change, and how the log names them. */
import { quoteName, quoteText } from '../../../sql/quote';
import type { LoggedObject, LogNeed } from '../../common/change-log';
import { involvedRelations } from '../common/base-tables';
import { onlyRow, resultOf, type Connection } from '../common/connection';
import { tableOf } from '../common/read-statement';
import { BUILT_INS_ONLY } from '../common/settings';
import { OBSTACLE, TABLE_SIGNATURE, TYPES } from './writes';

/** A table that holds some of an object's rows. */
interface Holder {
  /** Quoted as the log has it. */
  name: string;
  isLogged: boolean;
  /** The fields whose old values the log has. Null for all of them. */
  identity: string[] | null;
}

export interface LoggedTable {
  holders: Holder[];
  /** The key's fields, quoted as the log has them. */
  key: string[];
  /** While it stays the same, the log has each change, under these names. */
  signature: string;
  /** Why the rows can change with nothing logged, as a clause. */
  obstacle: string | null;
}

const HOLDERS = `select coalesce(json_agg(json_build_object(
    'name', format('%I.%I', nspname, relname), 'isLogged', relkind = 'r' and relpersistence = 'p' and relam = 2,
    'identity', case when relreplident <> 'f' then array(
      select attname from pg_index join pg_attribute on attrelid = indrelid
      where indrelid = c.oid and attnum = any (indkey[0:indnkeyatts - 1]) and indimmediate and indisvalid
        and case relreplident when 'd' then indisprimary when 'i' then indisreplident end) end)), '[]')
  from involved join pg_class c using (oid) join pg_namespace n on n.oid = relnamespace
  where relkind <> 'p' and (relispartition or c.oid = any (o.tables::regclass[]::oid[]))`;

/** The log goes by the names and the replica identity of the moment, so one that was changed and changed back counts too. */
const NAMING = [
  `array(select row(c.oid, c.xmin, n.xmin)::text from involved join pg_class c using (oid)
    join pg_namespace n on n.oid = relnamespace order by 1)`,
  `array(select row(attrelid, attnum, a.xmin)::text from pg_attribute a join involved on oid = attrelid
    where attname = any (o.key) order by 1)`,
  `array(select indexrelid from pg_index join involved on oid = indrelid where indisprimary or indisreplident order by 1)`,
];

const OWN_FUNCTION = `select from pg_proc
  where proname = any (o.calls) and pronamespace <> 'pg_catalog'::regnamespace and provolatile <> 'i'`;

function askOfEach(connection: Connection, objects: LoggedObject[], select: string): Promise<{ found: string }[]> {
  const asked = objects.map(({ object, descendants, key, calls = [] }, place) => ({
    place,
    calls,
    tables: [object, ...descendants].map(tableOf),
    key: key.map(({ name }) => name),
  }));
  return connection
    .runAll(
      `set local search_path = ${BUILT_INS_ONLY}; set local jit = off;
      select (${involvedRelations('to_regclass(o.tables[1])::oid')}, ${TYPES} ${select}) as found
      from json_to_recordset(${quoteText(JSON.stringify(asked))}) as o (place integer, tables text[], key text[], calls name[]) order by place`,
    )
    .then((answer) => resultOf<{ found: string }>(answer).rows);
}

export async function loggedTables(connection: Connection, objects: LoggedObject[]): Promise<LoggedTable[]> {
  const rows = await askOfEach(
    connection,
    objects,
    `select json_build_object('holders', (${HOLDERS}), 'key', array(select quote_ident(unnest(o.key))),
      'signature', encode(sha256(convert_to(row(${[...TABLE_SIGNATURE, ...NAMING].join(', ')})::text, getdatabaseencoding())), 'hex'),
      'obstacle', case when exists (select from pg_extension where extname = 'citus')
        then 'Citus may keep its rows on other servers'
        when exists (${OWN_FUNCTION}) then 'the filter may call a function that depends on more than the row'
        else ${OBSTACLE} end)`,
  );
  return rows.map(({ found }) => JSON.parse(found) as LoggedTable);
}

export async function serverNeeds(connection: Connection): Promise<LogNeed[]> {
  const { level, standby, login, allowed } = onlyRow<Record<'level' | 'standby' | 'login' | 'allowed', string>>(
    await connection.runAll(`set local search_path = ${BUILT_INS_ONLY};
      select current_setting('wal_level') as level, pg_is_in_recovery() as standby, quote_ident(current_user) as login,
        exists (select from pg_roles where rolname = current_user and (rolreplication or rolsuper)
          or rolname = 'rds_replication' and pg_has_role(oid, 'usage')) as allowed`),
  );
  const need = (what: string, isMet: boolean, problem: string): LogNeed => ({ need: what, ...(!isMet && { problem }) });
  return [
    need(
      'wal_level = logical',
      level === 'logical',
      `The server's wal_level is ${level}, so its log has no keys. Run "alter system set wal_level = logical", and restart it.`,
    ),
    need('a primary server', standby === 'f', 'The server is a standby. Point the connection at the primary.'),
    need(
      'a login with REPLICATION',
      allowed === 't',
      `The login ${login} may not read the log. As a superuser, run "alter role ${login} replication".`,
    ),
  ];
}

export async function tableNeeds(connection: Connection, objects: LoggedObject[]): Promise<LogNeed[]> {
  const rows = await askOfEach(connection, objects, HOLDERS);
  return objects.map(({ object, key }, place) => {
    const names = key.map(({ name }) => name);
    const problems = (JSON.parse(rows[place]?.found ?? '[]') as Holder[]).flatMap(({ name, isLogged, identity }) => {
      if (!isLogged)
        return `${name} is unlogged, or no ordinary table, so the log lacks its changes. Run "alter table ${name} set logged", or use another loadStrategy.`;
      if (identity === null || names.every((field) => identity.includes(field))) return [];
      return (
        `The replica identity of ${name} lacks the key (${names.map(quoteName).join(', ')}), so the log can't name a deleted row. ` +
        `Make that its primary key, under the default replica identity, or run "alter table ${name} replica identity full".`
      );
    });
    return { need: `${tableOf(object)} logs its key`, object: place, problem: problems[0] };
  });
}
