import { escapeLiteral } from 'pg';
import { startPostgres, type Database, type Row, type Session, type Side } from '../../support/postgres';
import { startProxy } from '../../support/proxy';
import { until } from '../../support/until';
import { COLUMNS, type Change, type History } from '../history';
import { Peer } from './peer';
import type { Reader, Site, Source, Target } from './place';
import { starter } from './servers';

const TIDEMARKS = `pg_stat_activity where backend_type = 'client backend' and application_name <> 'test'`;
// The operating system outlives the server, so what a commit has written survives with no fsync.
const SETTINGS = { synchronous_commit: 'on', wal_level: 'logical', shared_buffers: '16MB', max_connections: 50 };

/** Any other error of the server's, such as a deadlock with Tidemark, is one that an application would have met too. */
function isLostConnection(error: unknown): boolean {
  const { severity, code } = error as { severity?: string; code?: string };
  return severity === undefined || code?.startsWith('57P') === true;
}

/** A session for statements that can be repeated, which outlives a crash. Logging in costs more than they do. */
function lasting(database: Database): Reader {
  let session: Promise<Session> | undefined;
  const attempt = async (sql: string, values?: unknown[]): Promise<Row[] | undefined> => {
    try {
      return await (await (session ??= database.session())).query(sql, values);
    } catch (error) {
      if (!isLostConnection(error)) throw error;
      return (session = undefined);
    }
  };
  return { query: (sql, values) => until('the server to come back', () => attempt(sql, values)) };
}

const serverFor = (side: Side) =>
  starter(async () => {
    const server = await startPostgres({ side, settings: SETTINGS });
    const admin = lasting(server.admin);
    const peer = new Peer(await startProxy(server.port), {
      isPostgres: true,
      password: server.login.password,
      async terminate({ clientPort }) {
        const sql = `select pg_terminate_backend(pid) from ${TIDEMARKS} and client_port = $1`;
        return (await admin.query(sql, [clientPort]))[0]?.[0] === 't';
      },
      async crash(down) {
        await server.kill();
        down();
        await server.start();
      },
      async sessions(busyFor) {
        const sql = `select state, wait_event, left(query, 100) from ${TIDEMARKS}
          and ($1::int[] is null or client_port = any ($1) and state !~ '^idle')`;
        return (await admin.query(sql, [busyFor?.map((link) => link.clientPort)])).map((row) => row.join(' | '));
      },
    });
    const remove = async () => {
      await Promise.all([peer.proxy.close(), server.admin.closeSessions()]);
      server.remove();
    };
    return [{ server, peer }, remove];
  });

const SERVERS = { source: serverFor('source'), target: serverFor('target') };

async function createDatabase({ servers }: Site, side: Side) {
  const { server, peer } = await servers.get(SERVERS[side]);
  const database = await server.createDatabase();
  return { database, peer, url: peer.proxy.route(database.url), remove: () => server.dropDatabase(database) };
}

export async function postgresTarget(site: Site): Promise<Target> {
  const place = await createDatabase(site, 'target');
  const reader = lasting(place.database);
  return { ...place, look: (work) => work(reader) };
}

function sqlOf({ table, removed, added }: Change): string {
  const rows = `json_populate_recordset(null::live.${table}, ${escapeLiteral(JSON.stringify(added))})`;
  const removal = `delete from live.${table} where id in (${removed.map(({ id }) => id).join(', ')});`;
  return `${removed.length > 0 ? removal : ''} insert into live.${table} select * from ${rows};`;
}

/** Makes the history's tables in the schema `live`. */
async function writerOf(database: Database, history: History): Promise<Pick<Source, 'begin' | 'recover'>> {
  const columns = Object.entries(COLUMNS).map((column) => column.join(' '));
  const tables = history.tables.map(
    ({ name, constraints }) => `create table live.${name} (${[...columns, constraints ?? []].flat().join(', ')});`,
  );
  await database.query(`create schema live; ${tables.join(' ')} create table public.written as select -1 as step`);
  let sessions: { quick?: Session; slow?: Session } = {};
  return {
    async begin(pace) {
      const session = (sessions[pace] ??= await database.session());
      const [row] = await session.query('begin; select now()');
      return {
        stamp: row?.[0] ?? '',
        async commit(changes, step) {
          await session.query(`${changes.map(sqlOf).join('')} update public.written set step = ${step}; commit`);
          // Tidemark chooses some of its ways by a table's estimated size.
          if (step === 0) await session.query(`analyze ${changes.map(({ table }) => `live.${table}`).join(', ')}`);
        },
      };
    },
    async recover(error) {
      if (!isLostConnection(error)) throw error;
      await Promise.all(Object.values(sessions).map((session) => session.close()));
      sessions = {};
      const written = () => database.value('select step from public.written').catch(() => undefined);
      return Number(await until('the server to come back', written));
    },
  };
}

export async function postgres(site: Site): Promise<Source> {
  const place = await createDatabase(site, 'source');
  return { ...place, ...(await writerOf(place.database, site.history)) };
}

/** The target's own tables, which a replication tool fills. */
export async function staging({ history }: Site, { database, url }: Target): Promise<Source> {
  if (!database) throw new Error('Staging tables need a server.');
  return { url, remove: () => Promise.resolve(), ...(await writerOf(database, history)) };
}
