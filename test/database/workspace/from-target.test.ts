import assert from 'node:assert/strict';
import { createProject, objectNamed, onlyObject, type Project, type Settings } from '../../support/project';
import { refusal } from './populate-fixture';

const T = `create table t (id int primary key, v text not null unique, n int);
  insert into t values (1, 'a', 1), (2, 'b', 2);`;

function write(project: Project, objects: Record<string, Settings>, settings: Settings = {}): void {
  const qa = { readFrom: 'target', schemas: { box: { shop: Object.keys(objects) } }, ...settings };
  project.catalog(objects, {}, { workspaces: { qa } });
}

async function loaded(sql: string, objects: Record<string, Settings>): Promise<Project> {
  const project = await createProject(sql);
  write(project, objects);
  await project.json('load');
  return project;
}

const boxed = ({ target }: Project, columns: string) =>
  target.query(`select ${columns} from box.t order by ${columns}`);

describe('populate from the loaded copies', () => {
  it("copies every version that an append load kept, though the source's keys and NOT NULL do not hold for them", async () => {
    const project = await loaded(`${T} create table u (id int primary key references t); insert into u values (1)`, {
      t: { mergeStrategy: 'append' },
      u: {},
    });
    await project.source.query(`alter table t add tier text not null default 'x'; update t set n = 9 where id = 1`);
    await project.json('extract');
    await project.json('load');
    const run = await project.json('populate', 'qa');
    assert.deepEqual(await boxed(project, 'id, n, tier'), [
      ['1', '1', null],
      ['1', '9', 'x'],
      ['2', '2', null],
    ]);
    assert.equal(objectNamed(run, 'u').inserted, 1);
    const indexes = `select count(*) from pg_index where indrelid = 'box.t'::regclass and not indisunique`;
    assert.equal(await project.target.value(indexes), '2');
  });

  it('refuses the outdated column of a field that was enabled again, and takes all that a load brought', async () => {
    const project = await loaded(T, { t: {} });
    write(project, { t: { fields: { n: false } } });
    await project.load();
    write(project, { t: {} });
    const { code, stderr } = await project.run('populate', 'qa');
    assert.equal(code, 1);
    assert.match(stderr, /"n".*tidemark load shop\.public\.t/);
    await project.source.query('alter table t add later int default 7');
    await project.load();
    await project.json('populate', 'qa');
    assert.deepEqual((await boxed(project, 'later')).flat(), ['7', '7']);
  });

  it("refuses a copy that was loaded under another `where` than the object's", async () => {
    const project = await loaded(T, { t: {} });
    write(project, { t: { where: 'id > 1' } });
    assert.match((await project.run('populate', 'qa')).stderr, /error: .*"where" has changed/);
    await project.load();
    assert.deepEqual(onlyObject(await project.json('populate', 'qa')).warnings, []);
    assert.deepEqual(await boxed(project, 'id'), [['2']]);
  });

  it('refuses a copy that was loaded with other values for its `where`', async () => {
    const project = await createProject(T);
    write(project, { t: { where: 'n = $n' } });
    await project.load('--param', 'n=1');
    assert.match(await refusal(project, '--param', 'n=2'), /other values for the parameters of its "where" \(n\)/);
    await project.json('populate', 'qa', '--param', 'n=1');
    await project.json('populate', 'qa');
    assert.deepEqual(await boxed(project, 'id'), [['1']]);
  });

  it('refuses an incremental copy that has kept the rows of a wider `where`', async () => {
    const t = { mergeStrategy: 'incremental', watermark: 'id' };
    const project = await loaded(T, { t });
    write(project, { t: { ...t, where: 'n = 1' } });
    await project.load();
    assert.match(await refusal(project), /rows that an earlier "where".*--full/);
    await project.load('--full', '--allow-deletes');
    await project.json('populate', 'qa');
    assert.deepEqual(await boxed(project, 'id'), [['1']]);
  });

  it('refuses a global filter whose field one copy lacks, or only its metadata file does', async () => {
    const project = await loaded(`${T} create table u (id int primary key, n int)`, {
      t: { fields: { n: false } },
      u: {},
    });
    write(project, { t: { fields: { n: false } }, u: {} }, { globalFilter: 'n = 1' });
    assert.match(await refusal(project), /`n` is disabled in shop\.public\.t/);

    await project.source.query('alter table u add v text');
    write(project, { t: {}, u: {} }, { globalFilter: `v = 'a'` });
    await project.json('load');
    assert.match(
      await refusal(project),
      /names "v", which shop\.public\.u had at its last load.*tidemark extract shop/,
    );
    assert.deepEqual(await project.targetSchemas(), ['_tidemark', 'shop']);
  });

  it('keeps the types that the catalog gave, and works while the source is gone', async () => {
    const objects = { t: { table: 'Renamed', fields: { n: { type: 'text' } } } };
    const project = await loaded(T, objects);
    write(project, objects, { globalFilter: `t.n like '2%'` });
    project.env.SHOP_URL = project.source.url.replace(project.source.name, 'gone');
    const { table, inserted } = onlyObject(await project.json('populate', 'qa'));
    assert.deepEqual([table, inserted], ['box.Renamed', 1]);
    assert.deepEqual(await project.target.query('table box."Renamed"'), [['2', 'b', '2']]);
  });

  it('names an object that was never loaded, and writes nothing', async () => {
    const project = await loaded(`${T} create table u (id int)`, { t: {} });
    write(project, { t: {}, u: {} });
    const { code, stderr } = await project.run('populate', 'qa');
    assert.equal(code, 1);
    assert.match(stderr, /Run "tidemark load shop\.public\.u" first/);
    assert.deepEqual(await project.targetSchemas(), ['_tidemark', 'shop']);
  });
});
