import assert from 'node:assert/strict';
import { createProject, objectNamed } from '../../support/project';
import { assertWithheld, contents, ORDERS, queriesSuite, SECRETS } from './queries-suite';
import { INCREMENTAL } from './tables';

describe('a query of PostgreSQL', () => {
  queriesSuite(() => createProject(ORDERS));

  it("shows no disabled field's value in an error", async () => {
    await assertWithheld(await createProject(SECRETS), 'card::int > 0', /invalid input syntax for type integer/);
    await assertWithheld(await createProject(SECRETS), 'card::regclass is null', /does not exist/);
  });

  it("has a table's types", async () => {
    const project = await createProject(`create type mood as enum ('ok'); create domain code as varchar(3);
      create table t (a numeric(30,9), b timestamptz(3), c mood, d code, e int[], f money, g bit(3), h char(2));
      insert into t values (1.123456789, now(), 'ok', 'abc', '{1}', 2, '101', 'x')`);
    project.catalog({ t: null, q: { sql: 'select * from t' } });
    await project.json('load');
    assert.deepEqual(await contents(project, 'q'), await contents(project, 't'));
  });

  it('writes nothing through a function', async () => {
    const project = await createProject(`${ORDERS} create sequence s;
      create function wipe(integer) returns integer security definer language sql as 'delete from orders returning 1';
      create function sly() returns integer stable language sql as 'select wipe(1)';
      create view counter as select nextval('s') n`);
    const texts = [
      'select wipe(1) a',
      'select (1).wipe a',
      'select sly() a',
      'select n from counter',
      'select lo_create(0) a',
    ];
    project.catalog(Object.fromEntries(texts.map((sql, at) => [`q${at}`, { sql }])));
    for (const { error } of (await project.failedRun()).objects) assert.match(error ?? '', /VOLATILE|read-only/);
    const state = 'select count(*)::text, (select is_called::text from s) from orders';
    assert.deepEqual(await project.source.query(state), [['3', 'false']]);
  });

  it('reads everything once a view under it is defined anew', async () => {
    const project = await createProject(`${ORDERS} create view v as select id from orders where id > 1`);
    project.catalog({ q: { sql: 'select id from v', mergeStrategy: 'append', watermark: 'id' } });
    await project.load();
    await project.source.query('create or replace view v as select id from orders');
    const { inserted, warnings } = await project.load();
    assert.equal(inserted, 1);
    assert.match(warnings.join(), /definition/);
  });

  it('misses no slow commit, through a view of what the login may not read', async () => {
    const project = await createProject(`create schema hidden; create table hidden.t (id int, at timestamptz);
      insert into hidden.t values (1, '2024-01-01'); create view v as select * from hidden.t`);
    const login = await project.sourceServer.createLogin();
    await project.source.query(`grant select on v to ${login.user}`);
    project.env.SHOP_URL = project.source.urlFor(login);
    project.catalog({ q: { sql: 'select * from v', ...INCREMENTAL, candidateKey: 'id' } });
    const slow = await project.source.session();
    await slow.query(`begin; insert into hidden.t values (2, '2024-01-02')`);
    await project.source.query(`insert into hidden.t values (3, '2024-01-03')`);
    await project.load();
    await slow.query('commit');
    assert.equal((await project.load()).inserted, 1);
    await project.source.query(`revoke select on v from ${login.user}`);
    assert.match(await project.loadError(), /permission denied/i);
  });

  it('is read from an embedded database', async () => {
    const project = await createProject();
    project.env.SHOP_URL = 'embedded:shop';
    const q = {
      sql: 'select customer id, sum(total) v from orders group by 1',
      mergeStrategy: 'append',
      watermark: 'id',
    };
    project.catalog({ q, moves: { sql: 'select n from counter' } });
    const script = `${ORDERS} create sequence s; create view counter as select nextval('s') n`;
    await project.json('query', '--connection', 'shop', script);
    assert.match(objectNamed(await project.failedRun(), 'moves').error ?? '', /read-only/);
    assert.equal((await project.rows('q')).join(' '), '1,30.50 2,5.00');
  });
});
