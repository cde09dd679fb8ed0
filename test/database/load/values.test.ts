import assert from 'node:assert/strict';
import { postgresMajor } from '../../support/postgres';
import { changes, createProject, objectNamed, type Project } from '../../support/project';
import { AWKWARD_FIELDS, AWKWARD_TABLE } from './awkward-values';
import { EXTREMES, extremesIn, LOCAL_EXTREMES } from './extreme-values';
import { loaded, projectWith, T } from './tables';

async function assertCopied(project: Project, table = 't') {
  assert.deepEqual(
    await project.target.query(`select ${AWKWARD_FIELDS} from shop.${table} order by id`),
    await project.source.query(`select ${AWKWARD_FIELDS} from t order by id`),
  );
}

async function setDefaults(project: Project, side: 'source' | 'target', settings: string[]) {
  await project[side].query(settings.map((setting) => `alter database ${project[side].name} set ${setting};`).join(''));
}

describe('exact values', () => {
  it('copies awkward values unchanged under every strategy, and a second load changes none', async () => {
    const strategies = ['full', 'incremental', 'fullDedupe', 'direct', 'append'];
    const project = await createProject(
      AWKWARD_TABLE + strategies.map((name) => `create view by_${name} as table t;`).join(''),
    );
    const objects = strategies.map((mergeStrategy) => [`by_${mergeStrategy.toLowerCase()}`, { mergeStrategy }]);
    project.catalog(Object.fromEntries(objects), { defaults: { candidateKey: 'id', watermark: 'at' } });
    await project.json('load');
    assert.deepEqual((await project.json('load')).objects.map(changes), [{}, {}, {}, {}, {}]);
    for (const name of strategies) await assertCopied(project, `by_${name}`);
  });

  it('depends on no setting of the client or of either server', async () => {
    const project = await projectWith(AWKWARD_TABLE, { mergeStrategy: 'append', watermark: 'at' });
    await project.load();
    await setDefaults(project, 'source', [
      `timezone = 'Asia/Kathmandu'`,
      `datestyle = 'SQL, DMY'`,
      'intervalstyle = sql_standard',
      'extra_float_digits = -3',
      'bytea_output = escape',
      'standard_conforming_strings = off',
      'client_encoding = LATIN1',
    ]);
    await setDefaults(project, 'target', [
      `timezone = 'America/St_Johns'`,
      `datestyle = 'German, MDY'`,
      'intervalstyle = iso_8601',
      'extra_float_digits = -5',
      'bytea_output = escape',
      'xmloption = document',
      'array_nulls = off',
      `search_path = ''`,
      `default_transaction_isolation = serializable`,
    ]);
    Object.assign(project.env, { TZ: 'Europe/Berlin', LANG: 'tr_TR.UTF-8', PGTZ: 'Pacific/Chatham' });
    assert.deepEqual(changes(await project.load('--full')), {});
    await project.target.query('drop table shop.t');
    await project.load();
    await assertCopied(project);
  });

  it('carries each built-in type at its extremes, with client, source and target in three time zones', async () => {
    const project = await projectWith('');
    const types = Object.entries({ ...extremesIn(postgresMajor('source')), ...LOCAL_EXTREMES });
    const fields = types.map(([type], n) => `v${n} ${type}, a${n} ${type}[]`);
    const source = await project.source.session();
    await source.query(`create table t (id int primary key, ${fields.join()})`);
    for (let id = 0; id <= Math.max(...types.map(([, values]) => values.length)); id++) {
      const row = types.map(([type], n) => `$${n + 1}::${type}, array[$${n + 1}::${type}, null]`);
      await source.query(
        `insert into t values (${id}, ${row.join()})`,
        types.map(([, values]) => values[id] ?? null),
      );
    }
    await setDefaults(project, 'source', [`timezone = 'Asia/Kathmandu'`]);
    await setDefaults(project, 'target', [`timezone = 'America/St_Johns'`]);
    project.env.TZ = 'Europe/Berlin';
    await project.load();
    assert.deepEqual(changes(await project.load()), {});
    await project.json('verify');

    const target = await project.target.session();
    for (const session of [source, target]) await session.query(`set timezone = 'UTC'`);
    for (const [n, [type]] of types.entries()) {
      const values = `select v${n}::text, a${n}::text`;
      assert.deepEqual(
        await target.query(`${values} from shop.t order by id`),
        await source.query(`${values} from t order by id`),
        type,
      );
      const stored = type in EXTREMES ? type : 'text';
      const sql = `select format_type(atttypid, atttypmod) from pg_attribute
        where attrelid = 'shop.t'::regclass and attname in ('v${n}', 'a${n}') order by attnum`;
      assert.deepEqual((await target.query(sql)).flat(), [stored, `${stored}[]`]);
    }
  });

  it('updates a value that is equal to the old one but not the same', async () => {
    const project =
      await projectWith(`create table t (id int primary key, n numeric, f float8, span interval, raw json);
      insert into t select id, 1.0, 0, '1 day', '{"a":1}' from generate_series(1, 5) id`);
    await project.load();
    await project.source.query(`update t set n = 1.00 where id = 1; update t set f = '-0' where id = 2;
      update t set span = '24 hours' where id = 3; update t set raw = '{"a": 1}' where id = 4`);
    assert.deepEqual(changes(await project.load()), { updated: 4 });
    assert.deepEqual(
      await project.target.query('select id, n, f, span, raw from shop.t order by id'),
      await project.source.query('table t order by id'),
    );
  });

  it('carries money as a number and a catalog reference as its name', async () => {
    const project = await projectWith(`create table t (id int primary key, price money, prices money[], ref regclass);
      insert into t values (1, '-92233720368547758.08', '{1234.5}', 't')`);
    await project.load();
    const [row] = await project.target.query('select price::numeric, prices[1]::numeric, ref::text from shop.t');
    assert.deepEqual(row?.slice(0, 2), ['-92233720368547758.08', '1234.50']);
    assert.match(row[2] ?? '', /^(public\.)?t$/);
  });

  it('fails when a type set in the catalog would cut or round a value', async () => {
    const project = await createProject(`create table cut as select 'abcdef' v; create table rounded as select 5.75 v`);
    project.catalog({
      cut: { fields: { v: { type: 'varchar(3)' } } },
      rounded: { fields: { v: { type: 'integer' } } },
    });
    const run = await project.failedRun();
    assert.match(objectNamed(run, 'cut').error ?? '', /abcdef/);
    assert.match(objectNamed(run, 'rounded').error ?? '', /5\.75/);
  });

  it('reads a source in another encoding', async () => {
    const project = await projectWith('', { where: `v <> 'ä'` });
    const latin = await project.sourceServer.createDatabase(undefined, `encoding 'LATIN1' template template0`);
    await latin.query(`${T} insert into t values (1, 'größe'), (2, 'ä')`);
    project.env.SHOP_URL = latin.url;
    await project.load();
    assert.equal(await loaded(project), '1:größe');
  });

  it('evaluates a filter in UTC unless the source sets a time zone', async () => {
    const settings = { where: `at >= '2024-01-02'` };
    const project = await projectWith(
      `${T} insert into t values (1, 'a', '2024-01-01 20:00+00'), (2, 'b', '2024-01-03')`,
      settings,
    );
    await setDefaults(project, 'source', [`timezone = 'Asia/Tokyo'`]);
    await project.load();
    assert.equal(await loaded(project), '2:b');
    project.catalog({ t: settings }, { timezone: 'Asia/Tokyo' });
    await project.load();
    assert.equal(await loaded(project), '1:a 2:b');
  });
});
