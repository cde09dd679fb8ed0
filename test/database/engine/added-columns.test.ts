import assert from 'node:assert/strict';
import { disconnected, Gate, GATE_FUNCTION } from '../../support/gate';
import { changes, createProject, type Project, type Settings } from '../../support/project';

const TABLE = `create table t (id int primary key, v text, at int); insert into t values (1, 'a', 1), (2, 'b', 2)`;
const ADD = `alter table t add n int default 7; insert into t values (3, 'c', 3, 8)`;
const APPEND = { mergeStrategy: 'append', watermark: 'at' };
const FAILING = { checks: [{ minRows: 100 }] };

async function loaded(settings: Settings, sql = TABLE): Promise<Project> {
  const project = await createProject(sql);
  project.catalog({ t: settings });
  await project.load();
  return project;
}

async function columnsOf(project: Project, table = 't'): Promise<string[]> {
  const found = await project.target.query(
    `select concat_ws(' ', attname, atttypid::regtype, '#' || col_description(attrelid, attnum)) from pg_attribute
     where attrelid = 'shop.${table}'::regclass and attnum > 0 and not attisdropped and attname !~ '^(_|id$|v$|at$)'`,
  );
  return found.flat().map(String).sort();
}

/** Leaves the column `n` in the target, with no load that filled it. */
async function afterFailure(settings: Settings): Promise<Project> {
  const project = await loaded(settings);
  await project.source.query(ADD);
  project.catalog({ t: { ...settings, ...FAILING } });
  assert.match(await project.loadError(), /minRows/);
  project.catalog({ t: settings });
  return project;
}

describe('a column that a load adds', () => {
  const strategies: [string, Settings, string, string?][] = [
    ['append', APPEND, 't'],
    ['incremental', { mergeStrategy: 'incremental', watermark: 'at' }, 't'],
    ['history', { mergeStrategy: 'history' }, 't_current'],
    ['a full load with no key', {}, 't', TABLE.replace(' primary key', '')],
  ];
  for (const [name, settings, read, sql] of strategies) {
    it(`keeps no reader waiting under ${name}, and no row is changed if the load is killed`, async () => {
      const project = await loaded(settings, sql);
      await project.source.query(ADD);
      await project.target.query(`${GATE_FUNCTION}
        create trigger held after insert on shop.t for each statement execute function gate_trigger()`);
      const gate = await Gate.close(project.target);
      const load = project.start('load');
      await gate.reached();
      const reader = await project.target.session();
      await reader.query(`set lock_timeout = '5s'`);
      const before = [
        ['1', null],
        ['2', null],
      ];
      assert.deepEqual(await reader.query(`select id, n from shop.${read} order by id`), before);
      load.kill('SIGKILL');
      await load.done;
      await gate.open();
      await disconnected(project.target);
      assert.deepEqual(await project.rows('t', 'id, n'), before);

      assert.ok((await project.load()).warnings.includes('Column "n" was added.'));
      const earlier = name === 'append' ? null : '7';
      assert.deepEqual(await project.rows('t', 'id, n'), [
        ['1', earlier],
        ['2', earlier],
        ['3', '8'],
      ]);
      assert.deepEqual(await columnsOf(project), ['n integer']);
      await project.json('verify');
    });
  }

  it('is not left by a dry run', async () => {
    const project = await loaded(APPEND);
    await project.source.query(ADD);
    const report = await project.load('--dry-run');
    assert.deepEqual(changes(report), { inserted: 1 });
    assert.ok(report.statements?.some((statement) => statement.includes('add column "n"')));
    assert.deepEqual(await columnsOf(project), []);
  });

  it('says that it is empty after a failed load, and is not published', async () => {
    const project = await afterFailure({});
    assert.deepEqual(await columnsOf(project), ['n integer #Empty until the next load by Tidemark succeeds.']);
    await project.json('extract');
    const { code, stdout, stderr } = await project.run('publish', 'shop.t', '--to', 'out.csv');
    assert.equal(code, 1);
    assert.match(stdout + stderr, /lacks the field "n"/);
  });

  const changesOfMind: [string, Settings, string, string[]][] = [
    ['disabled', { fields: { n: false } }, '', []],
    ['given a narrower type', { fields: { n: { type: 'smallint' } } }, '', ['n smallint']],
    ['given another name', { fields: { n: { as: 'm' } } }, '', ['m integer']],
    ['dropped, and its name given to another', {}, 'alter table t drop n; alter table t rename v to n', ['n text']],
  ];
  for (const [what, settings, sql, columns] of changesOfMind) {
    it(`goes again if its field is then ${what}`, async () => {
      const project = await afterFailure({ mergeStrategy: 'history' });
      if (sql) await project.source.query(sql);
      project.catalog({ t: { mergeStrategy: 'history', ...settings } });
      assert.equal((await project.load()).inserted, 1);
      assert.deepEqual([await columnsOf(project), await columnsOf(project, 't_current')], [columns, columns]);
    });
  }

  it('counts for verify as not yet there', async () => {
    const { stdout, stderr } = await (await afterFailure(APPEND)).run('verify');
    assert.match(stdout + stderr, /lacks the column "n"/);
    assert.match(stdout + stderr, /1 row is missing/);
  });

  it('stays if somebody has put it to use', async () => {
    const project = await afterFailure(APPEND);
    await project.target.query('create view mine as select * from shop.t');
    project.catalog({ t: { ...APPEND, fields: { n: false } } });
    await project.load();
    assert.deepEqual(await columnsOf(project), ['n integer']);
  });

  it('takes a name and a mask of its own without emptying the table', async () => {
    const project = await loaded(APPEND);
    await project.source.query(`delete from t where id = 1; alter table t add n text default 'secret'`);
    project.env.MASK_SECRET = 'a secret of at least thirty-two characters';
    const fields = { n: { as: 'm', mask: 'hash' } };
    project.catalog({ t: { ...APPEND, fields } }, {}, { settings: { maskSecret: '${MASK_SECRET}' } });
    assert.deepEqual(changes(await project.load()), {});
    assert.deepEqual(await project.rows('t', 'id'), [['1'], ['2']]);
  });
});

describe('append after fields are added', () => {
  const versions = (project: Project): Promise<unknown> => project.rows('t', 'id, xmin::text');

  it('writes no stored row whose source has the usual value, and appends it when that changes', async () => {
    const project = await loaded({ mergeStrategy: 'append' });
    const before = await versions(project);
    for (const added of ['a text', `b text default 'it''s \\ "x"', add c numeric default 1.50`]) {
      await project.source.query(`alter table t add ${added}`);
      assert.deepEqual(changes(await project.load()), {});
    }
    assert.deepEqual(await versions(project), before);
    for (const change of [`a = ''`, 'a = null, b = null', `a = 'x', b = default`, `a = null, b = 'x'`, 'c = 1.5']) {
      await project.source.query(`update t set ${change} where id = 1`);
      assert.deepEqual(changes(await project.load()), { inserted: 1 }, change);
    }
    await project.json('verify');
  });

  const causes: [string, string, Settings?][] = [
    ['another field is added', 'alter table t add d int'],
    ['another field is added and filled', 'alter table t add d int default 4; update t set d = id where id = 2'],
    ['the watermark is set', 'select', { watermark: 'at' }],
  ];
  for (const [cause, sql, settings] of causes) {
    for (const initial of ["default 'open'", '']) {
      it(`appends a change in a field that was added with ${initial || 'NULL'}, although ${cause}`, async () => {
        const project = await loaded({ mergeStrategy: 'append' });
        await project.source.query(`alter table t add status text ${initial}`);
        await project.load();
        await project.source.query(`update t set status = 'closed' where id = 1; ${sql}`);
        project.catalog({ t: { mergeStrategy: 'append', ...settings } });
        assert.deepEqual(changes(await project.load()), { inserted: 1 });
        assert.equal(await project.target.value(`select id from shop.t where status = 'closed'`), '1');
        assert.deepEqual(changes(await project.load('--full')), {});
        await project.json('verify');
      });
    }
  }

  it('knows a row again that the filter hid when a field was added', async () => {
    const project = await loaded({ mergeStrategy: 'append' });
    await project.source.query(`alter table t add status text default 'open'`);
    project.catalog({ t: { mergeStrategy: 'append', where: 'id = 1' } });
    await project.load();
    await project.source.query(`alter table t add d int; update t set status = 'closed' where id = 1`);
    project.catalog({ t: { mergeStrategy: 'append' } });
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.equal(await project.target.value(`select id from shop.t where status = 'closed'`), '1');
  });

  it('tells apart copies, rows with values of their own, rows that left and rows without a hash', async () => {
    const project = await loaded(
      { mergeStrategy: 'append' },
      'create table t (id int); insert into t select unnest(array[1, 1, 2, 2, 3, 4, 5, 5, 6]) union all select generate_series(10, 30)',
    );
    await project.target.query('update shop.t set _rowhash = null where id = 6');
    await project.source.query(`alter table t add n int default 0; alter table t alter n drop default;
      delete from t where id in (2, 4, 5);
      update t set n = 9 where id in (1, 3);
      insert into t values (2, 0), (2, 1), (3, 0), (5, 0), (7, 0)`);
    assert.deepEqual(changes(await project.load()), { inserted: 2 });
    assert.deepEqual(changes(await project.load()), {});
    const counted = await project.target.query('select id, count(*) from shop.t where id < 10 group by 1 order by 1');
    assert.equal(counted.map((row) => row.join('x')).join(' '), '1x2 2x2 3x2 4x1 5x2 6x1 7x1');
    await project.json('verify');
  });
});
