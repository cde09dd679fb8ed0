import assert from 'node:assert/strict';
import { startPostgres, type Database, type PostgresServer } from '../../support/postgres';
import { createProject, objectNamed } from '../../support/project';
import { until } from '../../support/until';
import { itFindsLateRows } from './late-rows-suite';
import { INCREMENTAL, loaded, projectWith, T, TWO_ROWS } from './tables';

const SLOW = `insert into t values (3, 'slow', '2024-01-03')`;
const QUICK = `insert into t values (4, 'quick', '2024-01-04')`;
const ALL = '1:a 2:b 3:slow 4:quick';

describe('rows below the watermark, for a login with only SELECT', () => {
  itFindsLateRows(async (sql) => {
    const project = await createProject(sql);
    const login = await project.sourceServer.createLogin();
    await project.source.query(`grant select on all tables in schema public to ${login.user}`);
    project.env.SHOP_URL = project.source.urlFor(login);
    return { project, source: project.source, slow: await project.source.session() };
  }, 'timestamp(0)');

  it('finds them with a grant on columns, by a key of several types, and in any zone', async () => {
    const project = await createProject(`create type mood as enum ('ok', 'it''s');
      create table t (id numeric(6,2), m mood, u uuid, d date, v text, f real, b bytea, at timestamptz(0), secret text,
        primary key (id, m, u, d));
      insert into t select n, 'ok', gen_random_uuid(), '2024-01-01', 'v', n / 3.0, '\\x00ff',
        timestamptz '2024-01-01' + n * interval '1 hour' from generate_series(1, 3000) n`);
    const login = await project.sourceServer.createLogin();
    await project.source.query(`grant select (id, m, u, d, v, f, b, at) on t to ${login.user}`);
    project.env.SHOP_URL = project.source.urlFor(login);
    project.catalog({ t: { ...INCREMENTAL, fields: { secret: false } } }, { timezone: 'Asia/Tokyo' });
    await project.load();
    await project.source
      .query(`delete from t where id < 100; update t set at = '2025-01-01' where id between 200 and 209;
      insert into t values (0.5, 'it''s', gen_random_uuid(), '2024-02-29', 'late', null, null, '2024-01-02')`);
    const { read, inserted, updated } = await project.load();
    assert.deepEqual({ read, inserted, updated }, { read: 12, inserted: 1, updated: 10 });
    assert.equal((await project.load()).read, 10);
  });
});

describe('rows below the watermark, where no login sees the writer', () => {
  let origin: PostgresServer;
  before(
    async () =>
      (origin = await startPostgres({
        side: 'source',
        settings: { wal_level: 'logical', max_prepared_transactions: 2 },
      })),
  );
  after(() => origin.remove());

  async function withRows(): Promise<Database> {
    const database = await origin.createDatabase();
    await database.query(TWO_ROWS);
    return database;
  }

  it('takes a prepared transaction that has committed by the next load', async () => {
    const [project, database] = [await projectWith('', INCREMENTAL), await withRows()];
    project.env.SHOP_URL = database.url;
    await database.query(`begin; savepoint inner_one; ${SLOW}; release inner_one; prepare transaction 'slow'`);
    await database.query(QUICK);
    await project.load();
    await database.query(`commit prepared 'slow'`);
    assert.match((await project.load()).warnings.join(), /prepared transactions, and read 1 row /);
    assert.equal(await loaded(project), ALL);
    assert.deepEqual((await project.load()).warnings, []);
  });

  it('takes them from a standby', async () => {
    const [project, database] = [await projectWith('', INCREMENTAL), await withRows()];
    const standby = await origin.standby();
    try {
      project.env.SHOP_URL = standby.database(database.name).url;
      const slow = await database.session();
      await slow.query(`begin; ${SLOW}`);
      await database.query(QUICK);
      await standby.catchUp(origin);
      await project.load();
      await slow.query('commit');
      await standby.catchUp(origin);
      assert.match((await project.load()).warnings.join(), /replica, and read 1 row .*read from the primary/);
      assert.equal(await loaded(project), ALL);
    } finally {
      await database.closeSessions();
      standby.remove();
    }
  });

  it('takes them from a subscriber, a foreign table, a materialized view and views over these', async () => {
    const database = await withRows();
    await database.query('create publication changes for table t');
    const { user, password } = origin.login;
    const project = await createProject(`${T} create extension postgres_fdw;
      create server origin foreign data wrapper postgres_fdw
        options (host '127.0.0.1', port '${origin.port}', dbname '${database.name}');
      create user mapping for current_user server origin options (user '${user}', password '${password}');
      create foreign table far (id int, v text, at timestamptz) server origin options (table_name 't');
      create materialized view kept as select * from far;
      create view over_t as select * from t; create view over_far as select * from far;
      create view over_kept as select * from kept; create view over_view as select * from over_kept`);
    await project.source.query(`create subscription changes connection '${database.url}' publication changes`);
    const arrived = async (rows: number): Promise<void> => {
      await until('the subscriber', async () => (await project.source.value('select count(*) from t')) === `${rows}`);
      await project.source.query('refresh materialized view kept');
    };
    try {
      const names = ['t', 'far', 'kept', 'over_t', 'over_far', 'over_kept', 'over_view'];
      project.catalog(Object.fromEntries(names.map((name) => [name, { ...INCREMENTAL, candidateKey: ['id'] }])));
      await arrived(2);
      const slow = await database.session();
      await slow.query(`begin; ${SLOW}`);
      await database.query(QUICK);
      await arrived(3);
      await project.json('load');
      await slow.query('commit');
      await arrived(4);
      const run = await project.json('load');
      for (const name of names) {
        assert.equal(await loaded(project, name), ALL, name);
        assert.equal(objectNamed(run, name).read, 2, name);
      }
    } finally {
      await database.closeSessions();
      await project.source.query('drop subscription changes');
    }
  });
});

describe('a source that started again', () => {
  const SERIAL = `create table t (id serial primary key, v text); insert into t (v) values ('a'), ('b'), ('c');`;
  const APPEND = { mergeStrategy: 'append', watermark: 'id', lookback: 0 };

  it('is read whole when its highest watermark is below the saved one, and then goes on from there', async () => {
    const project = await projectWith(SERIAL, APPEND);
    await project.load();
    await project.source.query(`delete from t; alter sequence t_id_seq restart; insert into t (v) values ('x')`);
    assert.match((await project.load()).warnings.join(), /Read everything again, because the source's highest "id"/);
    await project.source.query(`insert into t (v) values ('y')`);
    assert.deepEqual((await project.load()).warnings, []);
    assert.equal(await loaded(project), '1:a 1:x 2:b 2:y 3:c');
  });

  it('is read whole after a truncation, also when it has passed the saved watermark since', async () => {
    const project = await projectWith(SERIAL, APPEND);
    await project.load();
    await project.source.query(`truncate t restart identity; insert into t (v) values ('w'), ('x'), ('y'), ('z')`);
    await project.load();
    assert.equal(await loaded(project), '1:a 1:w 2:b 2:x 3:c 3:y 4:z');
  });

  it('waits for a full load under "reread: manual"', async () => {
    const project = await projectWith(SERIAL, { ...APPEND, reread: 'manual' });
    await project.load();
    await project.source.query(`truncate t restart identity; insert into t (v) values ('x')`);
    for (let turn = 0; turn < 2; turn++)
      assert.match((await project.load()).warnings.join(), /emptied.*load shop.public.t --full/);
    await project.load('--full');
    assert.equal(await loaded(project), '1:a 1:x 2:b 3:c');
    assert.deepEqual((await project.load()).warnings, []);
  });
});
