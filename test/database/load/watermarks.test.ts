import assert from 'node:assert/strict';
import { changes, objectNamed, createProject } from '../../support/project';
import { INCREMENTAL, loaded, projectWith, T, TWO_ROWS } from './tables';

describe('watermarks', () => {
  it('reads from the watermark on, and keeps its microseconds', async () => {
    const project = await projectWith(
      `${TWO_ROWS} insert into t values (3, 'c', '2024-02-01 10:00:00.123456')`,
      INCREMENTAL,
    );
    assert.deepEqual((await project.load()).warnings, []);
    await project.source.query(`insert into t values (4, 'd', '2024-02-01 10:00:00.123789')`);
    const report = await project.load();
    assert.deepEqual([report.read, changes(report)], [2, { inserted: 1 }]);
    assert.match((await project.json('watermark', 'shop.t')).newest ?? '', /10:00:00\.123789/);
  });

  it('picks up a row whose transaction commits after a later one was loaded', async () => {
    const project = await projectWith(T, INCREMENTAL);
    const slow = await project.source.session();
    await slow.query(`begin; insert into t values (1, 'slow', now())`);
    await project.source.query(`insert into t values (2, 'quick', now())`);
    await project.load();
    assert.equal(await loaded(project), '2:quick');
    await slow.query('commit');
    await project.load();
    assert.equal(await loaded(project), '1:slow 2:quick');
  });

  it('takes a later update that carries an older stamp', async () => {
    const project = await projectWith(TWO_ROWS, INCREMENTAL);
    const slow = await project.source.session();
    await slow.query('begin; select now()');
    await project.source.query(`update t set v = 'quick', at = now() where id = 1`);
    await project.load();
    await slow.query(`update t set v = 'slow', at = now() where id = 1; commit`);
    await project.load();
    assert.equal(await loaded(project), '1:slow 2:b');
  });

  for (const future of ['2205-01-01', 'infinity']) {
    it(`loads a row dated ${future}, warns, and does not move the watermark there`, async () => {
      const project = await projectWith(`${TWO_ROWS} update t set at = '${future}' where id = 2`, INCREMENTAL);
      assert.match((await project.load()).warnings.join(), /future|ahead/i);
      await project.source.query(`insert into t values (3, 'c', now())`);
      await project.load();
      assert.equal(await loaded(project), '1:a 2:b 3:c');
    });
  }

  it('keeps an OR in the filter from escaping the watermark, and the watermark from escaping the filter', async () => {
    const project = await projectWith(TWO_ROWS, { ...INCREMENTAL, where: `v = 'a' or v = 'b' -- both` });
    await project.load();
    await project.source.query(`insert into t values (3, 'c', '2024-01-03'), (4, 'a', '2024-01-03'), (5, 'c', null)`);
    assert.equal((await project.load()).read, 2);
    assert.equal(await loaded(project), '1:a 2:b 4:a');
  });

  it('reads a lookback again: a duration on a timestamp or date, a count on an integer', async () => {
    const project = await createProject(`
      create table stamped (id int primary key, v text, at timestamptz); insert into stamped values (1, 'a', '2024-01-10');
      create table dated (id int primary key, v text, at date); insert into dated values (1, 'a', '2024-01-10');
      create table counted (id int primary key, v text, at bigint); insert into counted values (1, 'a', 9007199254740995)`);
    project.catalog({ '*': { ...INCREMENTAL, lookback: '2d' }, counted: { lookback: 2 } });
    await project.json('load');
    await project.source.query(`
      insert into stamped values (2, 'within', '2024-01-08'), (3, 'before', '2024-01-07');
      insert into dated values (2, 'within', '2024-01-08'), (3, 'before', '2024-01-05');
      insert into counted values (2, 'within', 9007199254740993), (3, 'before', 9007199254740992)`);
    const run = await project.json('load');
    for (const table of ['stamped', 'dated', 'counted']) {
      assert.equal(await loaded(project, table), '1:a 2:within', table);
      assert.deepEqual(objectNamed(run, table).warnings, []);
    }
  });

  it('reads again the hour that daylight saving repeats', async () => {
    const table = `create table t (id int primary key, v text, at timestamp); insert into t values (1, 'summer', '2024-10-27 02:50')`;
    const project = await projectWith(table, INCREMENTAL, { timezone: 'Europe/Berlin' });
    await project.load();
    await project.source.query(`insert into t values (2, 'winter', '2024-10-27 02:10')`);
    await project.load();
    assert.equal(await loaded(project), '1:summer 2:winter');
  });

  it("judges a zoneless stamp by the clock of the source server's time zone", async () => {
    const project = await projectWith('create table t (id int primary key, v text, at timestamp)', INCREMENTAL);
    await project.source.query(`alter database ${project.source.name} set timezone = 'Asia/Tokyo';
      insert into t values (1, 'a', now() at time zone 'Asia/Tokyo')`);
    assert.deepEqual((await project.load()).warnings, []);
    assert.notEqual((await project.json('watermark', 'shop.t')).newest, null);
  });

  it('takes a row that the application stamped a moment before it began to write', async () => {
    const project = await projectWith(`${T} insert into t values (2, 'quick', now())`, INCREMENTAL);
    await project.load();
    // The load's own clock is what the watermark trails, and this stamp is four seconds before that at most.
    await project.source.query(`insert into t select 1, 'early', $1::timestamptz - interval '4 seconds'`, [
      (await project.json('runs')).runs[0]?.finishedAt ?? '',
    ]);
    assert.deepEqual((await project.load()).warnings, []);
    assert.equal(await loaded(project), '1:early 2:quick');
  });

  it('goes back for a transaction that was open while the login could not see it', async () => {
    const project = await projectWith(T, { ...INCREMENTAL, lookback: 0 });
    const slow = await project.source.session();
    await slow.query(`begin; insert into t values (1, 'slow', now())`);
    await project.source.query(`insert into t values (2, 'quick', now())`);
    const login = await project.sourceServer.createLogin();
    await project.source.query(`grant select on t to ${login.user}`);
    project.env.SHOP_URL = project.source.urlFor(login);
    await project.load();
    await project.source.query(`grant pg_read_all_stats to ${login.user}`);
    await project.load();
    await slow.query('commit');
    await project.load();
    assert.equal(await loaded(project), '1:slow 2:quick');
  });

  it("warns while the saved watermark is ahead of the source's clock", async () => {
    const project = await projectWith(TWO_ROWS, INCREMENTAL);
    await project.load();
    await project.json('watermark', 'shop.t', '--set', '2999-01-01', '--yes');
    assert.match((await project.load()).warnings.join(), /2999-01-01.*ahead of the source's clock.*--reset/);
    await project.json('watermark', 'shop.t', '--reset');
    assert.deepEqual((await project.load()).warnings, []);
  });

  it('shows, sets and resets a watermark', async () => {
    const project = await projectWith(TWO_ROWS, INCREMENTAL);
    await project.load();
    const shown = await project.json('watermark', 'shop.t');
    assert.deepEqual([shown.name, shown.field], ['shop.public.t', 'at']);
    assert.match(shown.newest ?? '', /^2024-01-02/);

    await project.source.query(`insert into t values (3, 'c', '2023-06-01'), (4, 'd', '2022-01-01')`);
    assert.match((await project.json('watermark', 'shop.t', '--set', '2023-01-01')).watermark ?? '', /^2023-01-01/);
    await project.load();
    assert.equal(await loaded(project), '1:a 2:b 3:c');

    const refused = await project.run('watermark', 'shop.t', '--set', `soon'); --`);
    assert.notEqual(refused.code, 0);
    assert.match(refused.stderr, /soon/);

    assert.equal((await project.json('watermark', 'shop.t', '--reset')).watermark, null);
    await project.load();
    assert.equal(await loaded(project), '1:a 2:b 3:c 4:d');
  });
});
