import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { createProject } from '../../support/project';
import { publicData } from '../../support/public-data';
import { csvProject } from '../csv/fixture';
import { advice, assertWritable, catalogText, proposed } from './fixture';

const HEAD = 'connections: { shop: "${SHOP_URL}", lake: "${LAKE_URL}" }\ntarget: lake\n';
const touch = (name: string, body: string, when = 'update'): string => `
  create table ${name} (id int primary key, v int, updated_at timestamptz not null default now());
  create function ${name}() returns trigger language plpgsql as $$ begin ${body} return new; end $$;
  create trigger touch before ${when} on ${name} for each row execute function ${name}();`;

describe('objects', () => {
  it('lists all objects with their settings, writes nothing, and needs no source once there is metadata', async () => {
    const project = await createProject(
      'create table a (id int primary key, at date); create table b (); create table c ()',
    );
    project.catalog({ a: { mergeStrategy: 'incremental', watermark: 'at', where: 'id > 1' }, b: { enabled: false } });
    const live = await project.json('objects');
    assert.deepEqual(project.files(), ['main.catalog.yaml']);
    assert.deepEqual(
      live.objects.map((it) => [it.name, it.listed, it.enabled, it.loadStrategy, it.key, it.deletes, it.where]),
      [
        ['shop.public.a', true, true, 'incremental', ['id'], 'ignore', 'id > 1'],
        ['shop.public.b', true, false, 'full', [], 'hard', null],
        ['shop.public.c', false, false, 'full', [], 'hard', null],
      ],
    );
    await project.json('extract');
    delete project.env.SHOP_URL;
    assert.deepEqual(await project.json('objects'), live);
    assert.match((await project.run('objects', 'shop.c')).stdout, /unlisted.*\n1 object, 0 enabled/);
    assert.match((await project.run('objects', 'shop.nothing')).stderr, /matches no object/);
  });
});

describe('suggest', () => {
  it('keeps Sakila on full loads, and names its keys and stamps', async () => {
    const project = await createProject();
    const psql = join(project.sourceServer.bin, 'psql');
    execFileSync(psql, ['-q', project.source.url], { input: publicData('sakila/postgres.sql'), stdio: 'pipe' });
    project.catalog({ '*': null });
    const of = await advice(project);
    for (const name of ['rental', 'film', 'customer']) {
      const { mergeStrategy, key, watermarkCandidate: best, changes } = of(name);
      assert.deepEqual(
        [mergeStrategy, key, best?.field, best?.evidence, changes],
        ['full', [`${name}_id`], 'last_update', 'stamped', []],
      );
    }
    assert.equal(of('payment').watermarkCandidate?.evidence, 'namedAsAdded');
    assert.deepEqual(proposed(of('customer_list')), { candidateKey: 'id' });
    await assertWritable(project);
  });

  it('trusts only a trigger that stamps every update', async () => {
    const stamp = 'new.updated_at := now();';
    const project = await createProject(
      touch('sure', stamp) +
        touch('changed', `if new is distinct from old then ${stamp} end if;`) +
        touch('sometimes', `if new.v > 0 then new.v := 1; ${stamp} end if;`) +
        touch('commented', `-- ${stamp}\n`) +
        touch('kept', 'new.updated_at := coalesce(new.updated_at, now());') +
        touch('narrow', stamp, 'update of v') +
        touch('inserts', stamp, 'insert') +
        `${touch('off', stamp)} alter table off disable trigger touch`,
    );
    project.catalog({ '*': null });
    const { objects } = await project.json('suggest');
    const stamped = objects.filter((it) => it.watermarkCandidate?.evidence === 'stamped').map(({ name }) => name);
    assert.deepEqual(stamped, ['shop.public.changed', 'shop.public.sure']);
  });

  it('mends a catalog, keeps its comments, says what it replaces, and shows no value', async () => {
    const project = await createProject(`${touch('orders', 'new.updated_at = now();')}
      create table people (id int primary key, birth_date date, modified_at timestamp);
      create table lines (order_id int, line_no int); insert into lines values (1, 1), (1, 2), (2, 1);
      create table twice (id text); insert into twice values ('s3cret'), ('s3cret');
      create table holes (id int); insert into holes values (1), (2), (null);
      create table unlisted (id int); insert into unlisted values (1), (2)`);
    project.write(
      'main.catalog.yaml',
      `${HEAD}sources:\n  shop:\n    objects:
      # The money
      orders:
        mergeStrategy: incremental # nightly
      people: { mergeStrategy: incremental, watermark: birth_date, fields: { modified_at: false } } # staff
      lines: # no key
      twice: { mergeStrategy: direct }
      holes:\n`,
    );
    const { stdout, stderr } = await project.run('suggest');
    assert.match(stdout + stderr, /Set mergeStrategy: full, in place of the catalog's incremental/);
    assert.doesNotMatch(stdout, /s3cret|modified_at/);
    const of = await advice(project);
    assert.deepEqual(['orders', 'people', 'lines', 'twice', 'holes', 'unlisted'].map(of).map(proposed), [
      { watermark: 'updated_at' },
      { mergeStrategy: 'full', watermark: undefined },
      { candidateKey: ['order_id', 'line_no'] },
      { mergeStrategy: 'full' },
      {},
      {},
    ]);
    assert.deepEqual([of('people').loadStrategy, of('people').watermark], ['full', null]);
    await assertWritable(project);
    assert.deepEqual(catalogText(project).match(/#.*/g), ['# The money', '# nightly', '# staff', '# no key']);
    assert.doesNotMatch(catalogText(project), /unlisted/);
  });

  it("goes on after a view that fails, without quoting the view's row", async () => {
    const project = await createProject(`create table t (id text); insert into t values ('s3cret'), ('x');
      create view broken as select id::int from t`);
    project.catalog({ '*': null });
    const { code, stdout, stderr } = await project.run('suggest');
    assert.equal(code, 1);
    assert.match(stderr, /broken: The source failed to read its rows \(22P02\)/);
    assert.match(stdout, /Set candidateKey: id/);
  });

  it('writes nothing that the metadata file would contradict', async () => {
    const project = await createProject('create table t (v int); insert into t values (1), (2)');
    project.catalog({ t: null });
    await project.json('extract');
    await project.source.query('alter table t add id serial');
    assert.match((await project.run('suggest', '--write')).stderr, /Nothing was written.*extract/s);
    assert.doesNotMatch(catalogText(project), /candidateKey/);
  });

  it('measures the key of a file', async () => {
    const files = {
      'orders.csv': 'customer_id,order_id,updated_at\n7,1,2025-01-01\n8,2,\n',
      'visits.csv': 'page,phone_number\na,1\nb,2\n',
    };
    const project = await csvProject(files, { '*': {} });
    const of = await advice(project);
    assert.deepEqual([proposed(of('orders')), proposed(of('visits'))], [{ candidateKey: 'order_id' }, {}]);
    assert.equal(of('orders').watermarkCandidate?.nulls, 1);
    await assertWritable(project);
  });

  it('proposes an incremental load of a large stamped table in an embedded database', async () => {
    const project = await createProject();
    project.env.SHOP_URL = 'embedded:shop';
    project.catalog({ t: null });
    const rows = 'insert into t (id) select generate_series(1, 110000); analyze t';
    await project.json('query', '--connection', 'shop', touch('t', 'new.updated_at = now();') + rows);
    const expected = { mergeStrategy: 'incremental', watermark: 'updated_at', deletes: 'hard' };
    assert.deepEqual(proposed((await advice(project))('t')), expected);
  });
});
