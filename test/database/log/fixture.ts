import assert from 'node:assert/strict';
import type { LogReport } from '../../../server/src/protocol/operations';
import type { ObjectReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { sharedPostgres, startPostgres, type PostgresServer } from '../../support/postgres';
import { Project, type Settings } from '../../support/project';

export const LOG = { loadStrategy: 'log' };

export function table(name: string, rows = 5): string {
  return `create table ${name} (id integer primary key, v text); insert into ${name} select n, 'a' from generate_series(1, ${rows}) n;`;
}

export async function log(project: Project, ...args: string[]): Promise<LogReport> {
  const result = await project.run('log', ...args, '--json');
  assert.equal(result.code, 0, result.stdout + result.stderr);
  return jsonOf(result);
}

export function slots(project: Project): Promise<string | null | undefined> {
  return project.source.value('select count(*) from pg_replication_slots where database = current_database()');
}

/** Loads one object, which has to be read whole for this reason, and then be right. */
export async function assertReadsAll(project: Project, reason: RegExp, ...args: string[]): Promise<ObjectReport> {
  const report = await project.load(...args);
  assert.equal(report.method, 'everything');
  assert.match(report.methodReason ?? '', reason);
  await project.json('verify');
  return report;
}

/** Call it in a `describe`, which then has a source server whose log can be decoded. */
export function logProjects() {
  let server: PostgresServer;
  const open: Project[] = [];
  before(async () => {
    const settings = { wal_level: 'logical', wal_writer_delay: '10ms', max_prepared_transactions: 2 };
    server = await startPostgres({ side: 'source', settings });
  });
  afterEach(() => Promise.all(open.splice(0).map((project) => project.remove())));
  after(() => server.remove());

  const create = async (sql: string, objects: Record<string, Settings> = { t: LOG }): Promise<Project> => {
    const targets = await sharedPostgres();
    const project = new Project(targets, server, await server.createDatabase(), await targets.createDatabase());
    open.push(project);
    await project.source.query(sql);
    project.env.TIDEMARK_MASK_SECRET = 'a secret that is long enough for masks';
    project.catalog(objects, {}, { settings: { maskSecret: '${TIDEMARK_MASK_SECRET}' } });
    return project;
  };
  const loaded = async (sql: string, objects?: Record<string, Settings>): Promise<Project> => {
    const project = await create(sql, objects);
    await log(project, 'setup', 'shop', '--yes');
    await project.json('load');
    return project;
  };
  return { create, loaded };
}
