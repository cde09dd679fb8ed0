import assert from 'node:assert/strict';
import { Gate, GATE_FUNCTION } from '../../support/gate';
import type { Database, Row, Side } from '../../support/postgres';
import { startPgBouncer, type Pooler, type PoolerOptions } from '../../support/postgres-pooler';
import { changes, createProject, type Project } from '../../support/project';
import { until } from '../../support/until';

const T = `create table t (id int primary key, v text, at timestamptz default now()); insert into t values (1, 'a');`;
const WORKSPACES = { qa: { schemas: { box: { shop: ['t'] } } } };

const poolers: Pooler[] = [];

/** Leads one of the project's connections through a pooler, and gives the application's way in. */
async function pool(project: Project, side: Side, options: PoolerOptions): Promise<Database> {
  const pooler = await startPgBouncer(project.serverOf(side), options);
  poolers.push(pooler);
  const pooled = pooler.inFrontOf(project[side]);
  project.env[side === 'source' ? 'SHOP_URL' : 'LAKE_URL'] = pooled.url;
  return pooled;
}

/** All that one client can leave in a session for the next. */
function leftovers(pooled: Database): Promise<Row[]> {
  return pooled.query(`select name || ' = ' || setting from pg_settings where source = 'session' and setting <> reset_val
      and name not in ('application_name', 'client_encoding')
    union all select 'lock ' || objid from pg_locks where locktype = 'advisory'
      and database = (select oid from pg_database where datname = current_database())
    union all select statement from pg_prepared_statements`);
}

describe('behind PgBouncer', () => {
  afterEach(() => Promise.all(poolers.splice(0).map((pooler) => pooler.stop())));

  it('a source is read by every command, and its session is left as it was', async () => {
    const project = await createProject(T);
    project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'at' } }, {}, { workspaces: WORKSPACES });
    const application = await pool(project, 'source', { mode: 'transaction' });
    const commands = [
      ['extract'],
      ['load'],
      ['load'],
      ['verify'],
      ['populate', 'qa'],
      ['query', '--connection', 'shop', `select set_config('search_path', 'x', false), pg_advisory_lock(7)`],
    ];
    for (const command of commands) {
      const { code, stdout, stderr } = await project.run(...command);
      assert.equal(code, 0, stdout + stderr);
      assert.deepEqual(await leftovers(application), [], command[0]);
    }
    await application.query(`insert into t values (2, 'b')`);
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.match((await project.run('query', '--connection', 'shop', 'delete from t')).stderr, /read-only/);
  });

  it("a source's values do not depend on the pool's settings, and column grants are enough", async () => {
    const project = await createProject(`create table t (id int primary key, v float8, d date, s interval, x text);
      insert into t values (1, 0.1::float8 + 0.2, '2024-03-04', '-1 day 2 hours')`);
    const login = await project.sourceServer.createLogin();
    await project.source.query(`grant select (id, v, d, s) on t to ${login.user};
      alter role ${login.user} set extra_float_digits = -3; alter role ${login.user} set datestyle = 'SQL, DMY';
      alter role ${login.user} set intervalstyle = sql_standard`);
    const text = { type: 'text' };
    project.catalog({ t: { where: `d::text = '2024-03-04'`, fields: { s: text, x: { enabled: false } } } });
    project.env.SHOP_URL = (await pool(project, 'source', { mode: 'transaction', logins: [login] })).urlFor(login);
    await project.load();
    assert.deepEqual(await project.rows('t', 'v, d, s'), [['0.30000000000000004', '2024-03-04', '-1 days +02:00:00']]);
    const { rows } = await project.json('query', '--connection', 'shop', 'select v, d from t');
    assert.deepEqual(rows, [['0.30000000000000004', '2024-03-04']]);
  });

  it("an interrupted read ends in the source, and spares the application's statement", async () => {
    const project = await createProject(`${GATE_FUNCTION} create view t as select 1 id where gate()`);
    project.catalog({ t: {} });
    const application = await pool(project, 'source', { mode: 'transaction', size: 2 });
    const gate = await Gate.close(project.source);
    const running = project.start('load');
    const [reader] = await gate.reached();
    const own = application.value('select gate()');
    await gate.reached(2);
    running.kill('SIGINT');
    await running.done;
    const alive = 'select from pg_stat_activity where pid = $1';
    if (Number(await project.source.value('show server_version_num')) >= 140_000) {
      await until('the read to end', async () => (await project.source.query(alive, [reader])).length === 0);
    }
    await gate.open();
    assert.equal(await own, 't');
  });

  it('a source in a pool without transactions is refused, with the remedy', async () => {
    const project = await createProject(T);
    project.catalog({ t: {} });
    const application = await pool(project, 'source', { mode: 'statement' });
    const { code, stdout, stderr } = await project.run('load');
    assert.equal(code, 1);
    assert.match(stdout + stderr, /allows no transactions.*direct port/s);
    assert.doesNotMatch(stdout + stderr, /trying again/);
    assert.deepEqual(await leftovers(application), []);
  });

  const shared: Record<string, PoolerOptions> = {
    'by the transaction': { mode: 'transaction' },
    'by the statement': { mode: 'statement' },
    'in turn': { mode: 'transaction', size: 4, settings: { server_round_robin: 1 } },
  };
  for (const [how, options] of Object.entries(shared)) {
    it(`a target whose sessions are lent ${how} is refused before anything is set`, async () => {
      const project = await createProject(T);
      project.catalog({ t: {} }, {}, { workspaces: WORKSPACES });
      const application = await pool(project, 'target', options);
      await Promise.all([1, 2].map(() => application.query('select pg_sleep(0.1)')));
      for (const command of [['load'], ['populate', 'qa']]) {
        const { code, stdout, stderr } = await project.run(...command);
        assert.equal(code, 1);
        assert.match(stdout + stderr, /needs a session of its own.*direct port/s);
        assert.deepEqual(await leftovers(application), []);
      }
      assert.deepEqual(await project.targetSchemas(), []);
    });
  }

  it('a target in a pool of sessions is loaded, and cleaned even if the pooler does not clean', async () => {
    const project = await createProject(T);
    project.catalog({ t: {} });
    const application = await pool(project, 'target', {
      mode: 'session',
      size: 10,
      settings: { server_reset_query: '' },
    });
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.deepEqual(await leftovers(application), []);
  });
});
