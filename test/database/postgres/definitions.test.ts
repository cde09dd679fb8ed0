import assert from 'node:assert/strict';
import { changes, createProject } from '../../support/project';

const INCREMENTAL = { mergeStrategy: 'incremental', watermark: 'at', lookback: 0 };

describe('a view that is defined anew', () => {
  it('is read whole, as is a view over it, and only then', async () => {
    const project = await createProject(`
      create table a (id int, v text, at timestamptz); create table b (like a);
      insert into a values (1, 'a', '2020-01-01'), (2, 'x', '2021-01-01');
      insert into b values (1, 'b', '2020-01-01'), (2, 'x', '2021-01-01');
      create function shown(text) returns text language sql as 'select $1';
      create view inner_t as table a; create view t as select id, shown(v) v, at from inner_t`);
    project.catalog({ t: { ...INCREMENTAL, candidateKey: ['id'] } });
    await project.load();
    const replacements = {
      b: 'create or replace view inner_t as table b',
      B: `create or replace function shown(text) returns text language sql as 'select upper($1)'`,
      'b!': `create or replace view t as select id, v || '!' v, at from inner_t`,
    };
    for (const [value, sql] of Object.entries(replacements)) {
      await project.source.query(sql);
      await project.load();
      assert.deepEqual((await project.rows())[0], ['1', value]);
    }
    await project.source.query('alter table b add column other int; grant select on t to public; analyze');
    assert.equal((await project.load()).read, 1);
    await project.target.query(`update _tidemark.tables set last_load = last_load::jsonb - 'definition'`);
    assert.equal((await project.load()).read, 1);
  });
});

describe('a table under row security', () => {
  it('is read whole when a policy shows other rows', async () => {
    const project = await createProject(`create table t (id int primary key, v text, at timestamptz);
      insert into t values (1, 'a', '2020-01-01'), (2, 'b', '2021-01-01');
      alter table t enable row level security; create policy p on t using (id > 1); grant select on t to public`);
    project.env.SHOP_URL = project.source.urlFor(await project.sourceServer.createLogin());
    project.catalog({ t: { ...INCREMENTAL, options: { rowSecurity: 'accept' } } });
    await project.load();
    await project.source.query('alter policy p on t using (true)');
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
  });
});

function chunk(name: string, parent: string, rows: string): string {
  return `create table _timescaledb_internal.${name} () inherits (${parent});
    insert into _timescaledb_internal.${name} values ${rows};`;
}

describe("an extension's schema", () => {
  const HYPERTABLE = `create schema _timescaledb_internal; create table t (id int primary key, v text, at timestamptz);
    ${chunk('_hyper_1_1_chunk', 't', `(1, 'a', '2020-01-01'), (2, 'b', '2020-01-02')`)}`;

  it("has chunks that load as one table, with a login that may read only that, and a new chunk isn't a change", async () => {
    const project = await createProject(`${HYPERTABLE} create table _timescaledb_internal.bgw_job_stat (id int)`);
    const login = await project.sourceServer.createLogin();
    await project.source.query(`grant select on t to ${login.user}`);
    project.env.SHOP_URL = project.source.urlFor(login);
    project.catalog({ '*': INCREMENTAL });
    assert.deepEqual(changes(await project.load()), { inserted: 2 });
    await project.source.query(chunk('_hyper_1_2_chunk', 't', `(3, 'c', '2020-02-01')`));
    const report = await project.load();
    assert.deepEqual([changes(report), report.read, report.warnings], [{ inserted: 1 }, 2, []]);
    await project.json('verify');
  });

  it('has chunks that go with their own table, among ordinary heirs', async () => {
    const project = await createProject(`${HYPERTABLE} create table heir () inherits (t);
      insert into heir values (3, 'c'); ${chunk('_hyper_2_1_chunk', 'heir', `(4, 'd')`)}`);
    project.catalog({ '*': {} });
    await project.json('load');
    assert.deepEqual((await project.rows('t', 'id')).flat(), ['1', '2']);
    assert.deepEqual((await project.rows('heir', 'id')).flat(), ['3', '4']);
  });

  it('matches no glob, but its tables can be named and then get the settings of globs', async () => {
    const project = await createProject(`create schema cron; alter extension plpgsql add schema cron;
      create table cron.job as select 1 id, 'x' secret; create table t as table cron.job`);
    const all = { '*': { fields: { secret: { enabled: false } } } };
    project.catalog(all);
    assert.equal((await project.load()).name, 'shop.public.t');
    project.catalog({ ...all, 'cron.job': {} });
    await project.json('load');
    assert.equal(await project.target.value(`select to_jsonb(j) - '_loaded_at' from shop.job j`), '{"id": 1}');
  });
});
