import { startMariaDb, type MariaDbServer, type MariaDbSession } from './mariadb';
import { createProject, type Project } from './project';
import type { SourceKindFixture } from './source-fixture';

let shared: Promise<MariaDbServer> | undefined;

/** One server for a whole mocha run. Its settings would each spoil a read that relied on them. */
export function sharedMariaDb(): Promise<MariaDbServer> {
  const args = ['--sql-mode=ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH', '--max-allowed-packet=64M'];
  return (shared ??= startMariaDb({ zone: 'America/New_York', args }).then(async (server) => {
    await (await server.session()).query('set global sql_select_limit = 1');
    return server;
  }));
}

/** For `afterEach`. */
export async function closeMariaDbSessions(): Promise<void> {
  (await shared)?.closeSessions();
}

export interface MariaDbProject {
  project: Project;
  server: MariaDbServer;
  database: string;
  source: MariaDbSession;
}

/** A project whose source is a new MariaDB database, with `sql` run in it. */
export async function mariaDbProject(sql: string): Promise<MariaDbProject> {
  const made = await pointAtMariaDb(await createProject());
  await made.source.query(sql);
  return made;
}

async function pointAtMariaDb(project: Project): Promise<MariaDbProject> {
  const server = await sharedMariaDb();
  const { name, session } = await server.createDatabase();
  project.env.SHOP_URL = server.url(name);
  return { project, server, database: name, source: session };
}

/** A query for the numbers from 1 to `count`, as `seq`. `count` is at most a million. */
export function series(count: number): string {
  const digits = `(${Array.from({ length: 10 }, (_, digit) => `select ${digit} d`).join(' union all ')})`;
  const places = Array.from(String(count - 1), (_, place) => place);
  const number = places.map((place) => `p${place}.d * ${10 ** place}`).join(' + ');
  return `select ${number} + 1 as seq from ${places.map((place) => `${digits} p${place}`).join()} where ${number} < ${count}`;
}

const TYPES = { integer: 'int', text: 'text', timestamp: 'datetime' };

export const mariaDbSource: SourceKindFixture = {
  enforcesKeys: true,
  async open(project) {
    const { source } = await pointAtMariaDb(project);
    return {
      async createTable({ name, fields, primaryKey }) {
        const parts = Object.entries(fields).map(([field, type]) => `${field} ${TYPES[type]}`);
        if (primaryKey) parts.push(`primary key (${primaryKey.join()})`);
        await source.query(`create table ${name} (${parts.join()})`);
      },
      async setRows({ name }, rows) {
        await source.query(`delete from ${name}`);
        if (rows.length > 0) await source.query(`insert into ${name} values ?`, [rows]);
      },
    };
  },
};
