import assert from 'node:assert/strict';
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { runJob } from '../../../server/src/engine/run-job';
import { changes, createProject, onlyObject, type Project, type Settings } from '../../support/project';
import { csvProject } from '../csv/fixture';

const SOURCE = `create table "OrderLines" ("LineID" int primary key, "A" text, "B" text, "ChangedAt" int not null);
  insert into "OrderLines" values (1, 'a1', 'b1', 1), (2, 'a2', 'b2', 2), (3, 'a3', 'b3', 3)`;
const SNAKE = { naming: 'snake_case' };
const SWAP = { A: { as: 'B' }, B: { as: 'A' } };
const MASKED = { mask: { value: 'hidden' } };

async function loaded(settings: Settings = {}, source: Settings = {}): Promise<Project> {
  const project = await createProject(SOURCE);
  project.catalog({ OrderLines: settings }, source);
  await project.load();
  return project;
}

function preview({ folder, env }: Project, object: string, from: 'target' | 'source' = 'target') {
  const context = { folder, secrets: env, signal: new AbortController().signal, emit: () => undefined };
  return runJob('rows', { object, from, offset: 0, limit: 10 }, context);
}

describe('a change of "as" or "naming"', () => {
  for (const mergeStrategy of ['full', 'incremental', 'append', 'history']) {
    it(`renames in place under ${mergeStrategy}, with two names swapped`, async () => {
      const watermark = ['incremental', 'append'].includes(mergeStrategy) ? 'ChangedAt' : undefined;
      const settings = { mergeStrategy, watermark };
      const project = await loaded(settings);
      const end = mergeStrategy === 'history' ? '_current' : '';
      await project.target.query(`create view mine as select "A" from shop."OrderLines${end}"`);
      const idle = await project.load();
      project.catalog({ OrderLines: { ...settings, fields: SWAP } }, SNAKE);
      assert.deepEqual((await project.json('prune')).leftovers, []);
      assert.match(String((await project.load('--dry-run')).statements), /rename to "order_lines".*rename column/s);
      assert.equal((await project.rows('"OrderLines"', '"A"'))[0]?.[0], 'a1');

      const report = await project.load();
      assert.deepEqual([changes(report), report.drift], [{}, undefined]);
      assert.ok(report.read <= idle.read && !/again/.test(String(report.warnings)), JSON.stringify(report));
      assert.deepEqual((await project.rows(`order_lines${end}`, 'line_id, "A", "B"'))[0], ['1', 'b1', 'a1']);
      assert.equal(await project.target.value('select min("A") from mine'), 'a1');
      assert.deepEqual((await project.json('prune')).leftovers, []);
      assert.deepEqual(changes(await project.load('--full')), {});
      await project.source.query(`insert into "OrderLines" values (4, 'a4', 'b4', 4)`);
      assert.deepEqual(changes(await project.load()), { inserted: 1 });
      await project.json('verify');

      project.catalog({ OrderLines: settings });
      assert.deepEqual(changes(await project.load()), {});
      assert.deepEqual((await project.rows(`"OrderLines${end}"`, '"LineID", "A"'))[3], ['4', 'a4']);
    });
  }

  it('renames a table whose state does not list its columns', async () => {
    const project = await loaded({ mergeStrategy: 'append' });
    project.catalog({ OrderLines: { mergeStrategy: 'append', fields: { B: false } } });
    await project.load();
    await project.target.query(`update _tidemark.tables set last_load = last_load - 'held' - 'namedBy'`);
    project.catalog({ OrderLines: { mergeStrategy: 'append', fields: { B: false, A: { as: 'z' } } } }, SNAKE);
    assert.deepEqual(changes(await project.load()), {});
    assert.deepEqual((await project.rows('order_lines', 'z, b'))[0], ['a1', 'b1']);
  });

  it('is undone with a load that fails, and takes no column of the user', async () => {
    const project = await loaded();
    project.catalog({ OrderLines: { fields: SWAP, checks: [{ minRows: 9 }] } }, SNAKE);
    assert.match(await project.loadError(), /minRows/);
    assert.deepEqual((await project.rows('"OrderLines"', '"A"'))[0], ['a1']);
    await project.target.query('alter table shop."OrderLines" add note text');
    project.catalog({ OrderLines: { fields: { A: { as: 'note' } } } });
    assert.match(await project.loadError(), /can't have the column "note"/);
  });

  it('leaves the old table for prune when "table" changes', async () => {
    const project = await loaded({ table: 'order_lines' });
    project.catalog({ OrderLines: {} });
    assert.equal((await project.load()).inserted, 3);
    assert.equal((await project.json('prune')).leftovers[0]?.table, 'shop.order_lines');
  });

  it("never shows a disabled field's values under the name that another takes from it", async () => {
    const project = await loaded({ mergeStrategy: 'history' });
    project.catalog({ OrderLines: { mergeStrategy: 'history', fields: { A: false, B: { as: 'A' } } } });
    assert.doesNotMatch(JSON.stringify(await preview(project, 'shop.OrderLines')), /a1/);
    assert.match((await project.run('publish', 'shop.OrderLines', '--to', 'out.csv')).stderr, /out of date/);
    await project.load();
    assert.deepEqual((await project.rows('"OrderLines_current"', '"A", "A_"'))[0], ['b1', 'a1']);
    assert.doesNotMatch(JSON.stringify(await preview(project, 'shop.OrderLines')), /a1/);
    await project.load('--purge-disabled', '--yes');
    assert.doesNotMatch(String(await project.target.query('table shop."OrderLines"')), /a1/);
  });

  it('keeps a mask with its field', async () => {
    const project = await loaded({ sampleProbability: 1 });
    project.catalog({ OrderLines: { fields: { A: { ...MASKED, as: 'x' } } } });
    await assert.rejects(preview(project, 'shop.OrderLines'), /mask/);
    assert.match((await project.run('profile', 'shop.OrderLines')).stderr, /mask/);
    await project.load();
    project.catalog({ OrderLines: { fields: { A: { ...MASKED, as: 'B' }, B: { as: 'x' } } } });
    await project.json('profile', 'shop.OrderLines');
    assert.deepEqual(changes(await project.load()), {});
    assert.deepEqual((await project.rows('"OrderLines"', '"B", x'))[0], ['hidden', 'b1']);
  });
});

describe('a table that awaits its new name', () => {
  it('is named by publish, verify and status, and kept by prune', async () => {
    const project = await loaded();
    project.catalog({ OrderLines: {} }, SNAKE);
    for (const command of [['publish', 'shop.OrderLines', '--to', 'out.csv'], ['verify'], ['status']]) {
      const { stdout, stderr } = await project.run(...command);
      assert.match(stdout + stderr, /called shop.OrderLines until the next load/);
    }
    assert.deepEqual((await project.json('prune', '--yes')).leftovers, []);
    assert.deepEqual(changes(await project.load()), {});
  });

  it('takes the profile of a registered object along', async () => {
    const project = await createProject(SOURCE);
    for (const source of [{}, SNAKE]) {
      project.catalog({ OrderLines: { level: 'registered' } }, source, {
        settings: { levels: { lockToManaged: false } },
      });
      await project.load();
    }
    assert.deepEqual(await project.target.query('select target_table from _tidemark.profiles'), [['order_lines']]);
    assert.deepEqual((await project.json('prune')).leftovers, []);
  });
});

describe("a change of letter case in the source's names", () => {
  const history = { mergeStrategy: 'history' };
  for (const table of [undefined, 'kept']) {
    it(`keeps the history of a table ${table ? 'with' : 'without'} "table"`, async () => {
      const project = await loaded({ ...history, table });
      await project.source.query(`update "OrderLines" set "A" = 'z' where "LineID" = 1`);
      await project.load();
      await project.source.query('alter table "OrderLines" rename to orderlines');
      if (!table) await project.json('extract');
      assert.deepEqual((await project.json('prune', '--yes')).leftovers, []);
      assert.deepEqual(changes(await project.load()), {});
      assert.equal((await project.rows(table ?? 'orderlines', '"A"')).length, 4);
      await project.json('extract');
      assert.deepEqual((await project.json('status')).leftovers, []);
      assert.deepEqual(changes(await project.load()), {});
    });
  }

  it('keeps the rows of a file', async () => {
    const project = await csvProject({ 'Orders.csv': 'id\n1\n' }, { Orders: { mergeStrategy: 'append' } });
    await project.load();
    renameSync(join(project.folder, 'drops/Orders.csv'), join(project.folder, 'drops/orders.csv'));
    project.write('drops/orders.csv', 'id\n2\n');
    await project.load();
    assert.deepEqual((await project.rows('orders', 'id')).flat(), ['1', '2']);
  });

  it('is none where the source has both spellings', async () => {
    const project = await loaded();
    await project.source.query('create table orderlines as table "OrderLines"');
    project.catalog({ orderlines: {} });
    assert.equal((await project.load()).inserted, 3);
    assert.equal((await project.rows('"OrderLines"', '"A"')).length, 3);
  });

  it("renames a sandbox's column, with a subset too", async () => {
    const project = await createProject(SOURCE);
    const tableFilters = [{ tables: ['OrderLines'], filter: '"LineID" = 2' }];
    const qa = { schemas: { box: { shop: ['*'] } }, subset: true, tableFilters };
    project.catalog({ OrderLines: { fields: { B: { as: 'x' } } } }, SNAKE, { workspaces: { qa } });
    await project.json('populate', 'qa');
    await project.source.query('alter table "OrderLines" rename "A" to a');
    await project.json('populate', 'qa');
    assert.deepEqual(await project.target.query('table box."OrderLines"'), [['2', 'a2', 'b2', '2']]);
  });

  it('lets a filter mean the field XMin by xmin', async () => {
    const project = await createProject('create table t (id int, "XMin" int); insert into t values (1, 5), (2, 6)');
    project.catalog({ t: { where: 'xmin = 5' } });
    assert.equal((await project.load()).inserted, 1);
  });
});

describe('renamed fields', () => {
  it("are published under the target's names, and filtered by the source's", async () => {
    const project = await loaded({ fields: SWAP, checks: [{ notNull: 'LineID' }] }, SNAKE);
    await project.json('publish', 'shop.OrderLines', '--to', 'out.csv', '--where', `A = 'a2' and LineID > 0`);
    assert.match(readFileSync(join(project.folder, 'out.csv'), 'utf8'), /line_id,B,A,changed_at\s+2,a2,b2,2\s+$/);
  });

  for (const readFrom of ['source', 'target']) {
    it(`have the source's names in a sandbox that reads from the ${readFrom}`, async () => {
      const project = await createProject(`${SOURCE};
        create table "Notes" ("NoteID" int primary key, "LineID" int references "OrderLines", "Text" text default 'x');
        insert into "Notes" values (1, 2, 'n')`);
      const qa = { schemas: { box: { shop: ['*'] } }, readFrom, globalFilter: `"A" = 'a2'` };
      const objects = { OrderLines: { fields: { ...SWAP, B: { as: 'A', ...MASKED } } }, Notes: {} };
      project.catalog(objects, SNAKE, { workspaces: { qa } });
      await project.json('load');
      await project.json('populate', 'qa');
      const joined = 'select "A", "B", "Text" from box."OrderLines" left join box."Notes" using ("LineID")';
      assert.deepEqual(await project.target.query(joined), [['a2', 'hidden', 'n']]);
      await assert.rejects(project.target.query('insert into box."Notes" values (2, 9)'), /foreign key/);
    });
  }

  it('are followed by a replication, which a swap would mislead', async () => {
    const project = await createProject(`create table t (id int, v text, w text, op text, at int);
      insert into t values (1, 'v1', 'w1', 'I', 1)`);
    const replications = {
      cdc: { schema: 'shop', tables: { t: { candidateKey: 'id', changeField: 'op', timestampField: 'at' } } },
    };
    const write = (fields: Settings) =>
      project.catalog({ t: { mergeStrategy: 'append', fields } }, {}, { replications });
    write({});
    await project.load();
    await project.json('merge');
    write({ v: { as: 'w' }, w: { as: 'v' } });
    assert.match(await project.loadError(), /can't pass to another column/);
    write({ v: { as: 'value' } });
    await project.source.query(`insert into t values (2, 'v2', 'w2', 'I', 2)`);
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    const { table } = onlyObject(await project.json('merge'));
    assert.deepEqual(await project.target.query(`select value from ${table} order by 1`), [['v1'], ['v2']]);
  });
});

describe("a file's fields", () => {
  it("load though their names are reserved, and are filtered and rejected by the source's names", async () => {
    const t = { where: 'xmin > 1', rejectionThreshold: 1, fields: { id: { as: 'k' }, n: { type: 'int', as: 'm' } } };
    const project = await csvProject({ 't.csv': 'id,xmin,_loaded_at,n\n1,1,a,1\n2,5,b,2\n3,6,c,x\n' }, { t });
    await project.load();
    assert.deepEqual(await project.rows('t', 'k, xmin_, _loaded_at_, m'), [['2', '5', 'b', '2']]);
    assert.equal((await project.json('rejects')).rejects[0]?.field, 'n');
    assert.equal((await preview(project, 'shop.t', 'source')).rows.length, 1);
  });

  it('are what a filter means by the name of a system column', async () => {
    const t = { where: 'xmin = 5 and xmax = 7', fields: { xmax: false } };
    const project = await csvProject({ 't.csv': 'id,XMin,xmax\n1,5,6\n2,5,7\n3,4,7\n' }, { t });
    await project.load();
    assert.deepEqual(await project.rows('t', 'id'), [['2']]);
  });

  it('stay the same fields in another letter case, disabled and masked ones too', async () => {
    const files = { 't.csv': 'Zone,id,ssn,mail\nz,1,secret,real\n' };
    const project = await csvProject(files, { t: { mergeStrategy: 'append', fields: { mail: MASKED } } });
    await project.load();
    project.catalog({ t: { mergeStrategy: 'append', fields: { mail: MASKED, 'ss*': false } } });
    await project.load();
    project.write('drops/t.csv', 'zone,ID,SSN,MAIL\nz,1,secret,real\ny,2,secret,real\n');
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.deepEqual(await project.rows('t', 'zone, "ID", "SSN", "MAIL"'), [
      ['y', '2', null, 'hidden'],
      ['z', '1', 'secret', 'hidden'],
    ]);
    for (let round = 0; round < 2; round++) {
      assert.doesNotMatch(JSON.stringify(await preview(project, 'shop.t')), /secret|real/);
      await project.json('publish', 'shop.t', '--to', `${round}.csv`);
      assert.doesNotMatch(readFileSync(join(project.folder, `${round}.csv`), 'utf8'), /secret|real/);
      await project.json('extract');
    }
    assert.deepEqual(changes(await project.load('--full')), {});
    await project.json('verify');
  });

  it('keep their column through "as" when the header changes', async () => {
    const project = await csvProject({ 't.csv': 'a,m\n1,x\n' }, { t: { mergeStrategy: 'append' } });
    await project.load();
    project.write('drops/t.csv', 'z,m\n1,x\n2,y\n');
    await project.json('extract');
    project.catalog({ t: { mergeStrategy: 'append', fields: { z: { as: 'a' } } } });
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.deepEqual((await project.rows('t', 'a')).flat(), ['1', '2']);
  });
});
