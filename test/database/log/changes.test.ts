import assert from 'node:assert/strict';
import { changes, objectNamed } from '../../support/project';
import { until } from '../../support/until';
import { assertReadsAll, LOG, log, logProjects, table } from './fixture';

describe('a load by the log', () => {
  const { loaded } = logProjects();

  it('takes inserts, updates, deletes and changed keys, and a dry run consumes nothing', async () => {
    const project = await loaded(table('t'), { t: { ...LOG, where: "v <> 'out'", fields: { id: { as: 'k' } } } });
    await project.source
      .query(`insert into t values (6, 'new'); update t set v = 'b' where id = 1; delete from t where id = 2;
      update t set id = 30 where id = 3; update t set v = 'out' where id = 4`);
    const expected = { inserted: 2, updated: 1, deleted: 3 };
    assert.deepEqual(changes(await project.load('--dry-run')), expected);
    const report = await project.load();
    assert.deepEqual([report.method, report.read, changes(report)], ['log', 3, expected]);
    await project.json('verify');
    const again = await project.load();
    assert.deepEqual([again.method, again.read], ['log', 0]);
  });

  it('finds keys of any type and place, whatever the other values look like', async () => {
    const project = await loaded(
      `create table "a: ""b'" (note text, "k [1]" text, at timestamptz, ok boolean, u uuid, c char(4), n numeric, bits bit(2), bin bytea,
         primary key ("k [1]", at, ok, u, c, n, bits, bin));
       insert into "a: ""b'" select $$ "k [1]"[text]:'x' new-tuple: $$, k, now(), true, gen_random_uuid(), 'c', 1.50, '10', '\\x00ff'
       from unnest(array['', 'null', $$it's "so"$$, E'a\\tb\\n\\\\', ' new-tuple: é', 'kept', 'kept too', 'kept as well']) k`,
      { '*': { ...LOG, table: 't' } },
    );
    const name = `"a: ""b'"`;
    for (const identity of ['default', 'full']) {
      await project.source.query(`alter table ${name} replica identity ${identity}`);
      await project.load();
      await project.source.query(
        `update ${name} set ok = not ok where "k [1]" !~ 'kept'; update ${name} set note = note || '!' where "k [1]" = 'kept'`,
      );
      const report = await project.load('--allow-deletes');
      assert.deepEqual([report.method, changes(report)], ['log', { inserted: 5, updated: 1, deleted: 5 }]);
      await project.json('verify');
    }
  });

  it('finds a toasted key, which only the old row has', async () => {
    const project =
      await loaded(`create table t (id text primary key, v text); alter table t alter id set storage external;
      insert into t select string_agg(md5(n::text), ''), 'a' from generate_series(1, 70) n`);
    await project.source.query(`update t set v = 'b'`);
    const report = await project.load();
    assert.deepEqual([report.method, changes(report)], ['log', { updated: 1 }]);
  });

  it('serves soft deletes, history, append and a masked key in one run', async () => {
    const project = await loaded(['soft', 'versions', 'added', 'masked', 'kept'].map((name) => table(name)).join(''), {
      soft: { ...LOG, deletes: 'soft' },
      versions: { ...LOG, mergeStrategy: 'history' },
      added: { ...LOG, mergeStrategy: 'append' },
      masked: { ...LOG, fields: { id: { mask: 'permute' } } },
      kept: { ...LOG, deletes: 'ignore' },
    });
    const expected = {
      soft: { updated: 1, deleted: 1 },
      versions: { updated: 1, deleted: 1 },
      added: { inserted: 1 },
      masked: { updated: 1, deleted: 1 },
      kept: { updated: 1 },
    };
    for (const name of Object.keys(expected))
      await project.source.query(`update ${name} set v = 'b' where id = 1; delete from ${name} where id = 2`);
    const run = await project.json('load');
    for (const [name, counts] of Object.entries(expected))
      assert.deepEqual([objectNamed(run, name).method, changes(objectNamed(run, name))], ['log', counts], name);
    await project.json('verify', 'shop.soft', 'shop.versions', 'shop.masked');
  });

  it('keeps the stored row of a rejected one, and the changes of a load that a check stopped', async () => {
    const entry = {
      ...LOG,
      rejectionThreshold: 1,
      fields: { v: { type: 'integer' } },
      checks: [{ condition: 'v < 9' }],
    };
    const project = await loaded(`${table('t')} update t set v = '1'`, { t: entry });
    await project.source.query(
      `update t set v = 'x' where id = 1; update t set v = '2' where id = 2; update t set v = '9' where id = 3`,
    );
    await project.loadError();
    await project.source.query(`update t set v = '3' where id = 3`);
    const report = await project.load();
    assert.deepEqual([report.method, report.rejected, changes(report)], ['log', 1, { updated: 2 }]);
  });

  it('leaves the position alone in a backfill, and lets verify tell later changes', async () => {
    const project = await loaded(table('t'), { t: { ...LOG, watermark: 'id' } });
    await project.source.query(`update t set v = 'b'`);
    await project.json('verify', '--settled');
    assert.deepEqual(changes(await project.load('--from', '4')), { updated: 2 });
    const report = await project.load();
    assert.deepEqual([report.method, changes(report)], ['log', { updated: 3 }]);
  });

  it('takes a transaction that was open or prepared during the last load', async () => {
    const project = await loaded(table('t'));
    const session = await project.source.session();
    await project.source.query(`begin; update t set v = 'prepared' where id = 1; prepare transaction 'p'`);
    await session.query(`begin; savepoint s; update t set v = 'open' where id = 2; release s`);
    await project.source.query(`update t set v = 'b' where id = 3`);
    assert.deepEqual(changes(await project.load()), { updated: 1 });
    await Promise.all([session.query('commit'), project.source.query(`commit prepared 'p'`)]);
    const report = await project.load();
    assert.deepEqual([report.method, changes(report)], ['log', { updated: 2 }]);
  });

  it('does not lose a change that is logged while it waits for a synchronous standby', async () => {
    const project = await loaded(table('t'));
    const { sourceServer: server, source } = project;
    const standby = await server.standby();
    const awaitStandby = async (names: string): Promise<void> => {
      await source.query(`alter system set synchronous_standby_names = '${names}'`);
      await source.query('select pg_reload_conf()');
    };
    try {
      await awaitStandby('*');
      await until(
        'the standby',
        async () => (await source.value('select sync_state from pg_stat_replication')) === 'sync',
      );
      await standby.stop();
      const committing = source.query(`set synchronous_commit = on; update t set v = 'waits' where id = 1`);
      await until(
        'the commit',
        async () => (await source.value(`select 1 from pg_stat_activity where wait_event = 'SyncRep'`)) === '1',
      );
      await source.query(`update t set v = 'later' where id = 2`);
      assert.deepEqual(changes(await project.load()), { updated: 1 });
      assert.deepEqual(changes(await project.load('--full')), {});
      await standby.start();
      await committing;
      const report = await project.load();
      assert.deepEqual([report.method, changes(report)], ['log', { updated: 1 }]);
    } finally {
      await awaitStandby('');
      standby.remove();
    }
  });

  it('reads everything after a change that the log does not show', async () => {
    const project = await loaded(`create type mood as enum ('low', 'high');
      create table t (id integer primary key, v text, m mood default 'low') partition by range (id);
      create table p1 partition of t for values from (0) to (10); create table p2 partition of t for values from (10) to (20);
      create table p3 (like t including all); insert into p3 values (25, 'a'); insert into t values (1, 'a'), (2, 'a'), (11, 'a')`);
    await project.source.query('update t set id = 12 where id = 2');
    const moved = await project.load();
    assert.deepEqual([moved.method, changes(moved)], ['log', { inserted: 1, deleted: 1 }]);
    for (const sql of [
      'alter table t attach partition p3 for values from (20) to (30)',
      'truncate p2',
      'alter table t detach partition p3',
      `alter table t alter v type text using v || '!'`,
      `alter type mood rename value 'low' to 'down'`,
      `alter table p1 rename to away; update t set v = 'unseen'; alter table away rename to p1`,
      'alter table p1 replica identity nothing; update t set id = 3; alter table p1 replica identity default',
      `drop table t; ${table('t')}`,
    ]) {
      await project.source.query(sql);
      await assertReadsAll(project, /does not show|made anew/, '--allow-deletes');
    }
  });

  it('reads everything for a filter that looks beyond the row', async () => {
    const project = await loaded(table('t') + table('u'), { t: { ...LOG, where: 'id in (select id from u)' } });
    await project.source.query('delete from u where id = 1');
    assert.deepEqual(changes(await assertReadsAll(project, /more than the row/)), { deleted: 1 });
  });

  it('reads everything for a filter that turns text into the present time', async () => {
    const project = await loaded(
      `create table t (id integer primary key, v text, due timestamptz);
       insert into t values (1, 'ow', '2020-01-01'), (2, 'ow', clock_timestamp() + interval '1 day')`,
      { t: { ...LOG, where: `due < ('n' || v)::timestamptz` } },
    );
    await assertReadsAll(project, /turns text into a time/);
    project.catalog({ t: { ...LOG, where: 'due::date < $day' } }, {}, { parameters: { day: '2021-01-01' } });
    await project.load();
    assert.equal((await project.load()).method, 'log');
    await project.load('--param', 'day=today');
    assert.match((await project.load('--param', 'day=today')).methodReason ?? '', /turns text into a time/);
  });

  it("reads everything for a filter that calls the source's own function by a common name", async () => {
    const project = await loaded(
      `${table('t') + table('u')} create function lower(integer) returns boolean stable language sql
         as 'select $1 in (select id from public.u)'`,
      { t: { ...LOG, where: 'lower(id)' } },
    );
    await project.source.query('delete from u where id = 1');
    assert.deepEqual(changes(await assertReadsAll(project, /more than the row/)), { deleted: 1 });
  });

  it('follows a key whose letter case changes, under a collation that ignores it', async () => {
    const entries = {
      t: LOG,
      versions: { ...LOG, mergeStrategy: 'history' },
      masked: { ...LOG, fields: { k: { mask: 'hash' } } },
    };
    const each = (sql: string) =>
      Object.keys(entries)
        .map((name) => sql.replaceAll('@', name))
        .join(';');
    const project = await loaded(
      `create collation folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
       ${each(`create table @ (k text collate folded primary key); insert into @ values ('a'), ('b'), ('c')`)}`,
      entries,
    );
    await project.source.query(each(`update @ set k = 'A' where k = 'a'`));
    const run = await project.json('load');
    for (const name of Object.keys(entries))
      assert.deepEqual(
        [objectNamed(run, name).method, changes(objectNamed(run, name))],
        ['log', { inserted: 1, deleted: 1 }],
        name,
      );
    await project.source.query(`insert into t values ('d')`);
    assert.match((await project.run('verify', 'shop.t')).stderr, /load --full/);
  });

  it('reads many keys in batches, and everything once that is quicker', async () => {
    const project = await loaded(`${table('t', 80_000)} analyze t`);
    await project.source.query(`update t set v = 'b' where id <= 21000; delete from t where id = 7`);
    const report = await project.load();
    assert.deepEqual([report.method, changes(report)], ['log', { updated: 20_999, deleted: 1 }]);
    await project.source.query(`update t set v = 'c' where id <= 40000`);
    await assertReadsAll(project, /many rows/);
  });

  it('keeps the changes of an object that is not selected, and reads one whole that was disabled', async () => {
    const project = await loaded(table('t') + table('u'), { t: LOG, u: LOG });
    await project.source.query(`update t set v = 'b'; update u set v = 'b'`);
    await project.load('shop.t');
    const report = await project.load('shop.u');
    assert.deepEqual([report.method, changes(report)], ['log', { updated: 5 }]);
    project.catalog({ t: LOG, u: { ...LOG, enabled: false } });
    await project.source.query(`update u set v = 'c'`);
    await project.load();
    project.catalog({ t: LOG, u: LOG });
    await assertReadsAll(project, /no longer has the changes/, 'shop.u');
  });

  it('gives each target a slot, and reads everything into one that was set back', async () => {
    const project = await loaded(table('t'));
    const other = await project.server.createDatabase();
    project.env.LAKE_URL = other.url;
    await log(project, 'setup', 'shop', '--yes');
    await project.load();
    await other.query('create table rows as table shop.t; create table state as table _tidemark.tables');
    await project.source.query(`update t set v = 'b'`);
    await project.load();
    await other.query(
      `truncate shop.t, _tidemark.tables cascade; insert into shop.t table rows; insert into _tidemark.tables table state`,
    );
    await assertReadsAll(project, /no longer has the changes/);
    project.env.LAKE_URL = project.target.url;
    const report = await project.load();
    assert.deepEqual([report.method, changes(report)], ['log', { updated: 5 }]);
  });
});
