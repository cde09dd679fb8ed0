import assert from 'node:assert/strict';
import { runJob } from '../../../server/src/engine/run-job';
import { createProject, type Project } from '../../support/project';

const SOURCE = `create table t (id int primary key, v text, card text);
  insert into t values (10, repeat('é', 2000), 'x'), (2, e'a\\tb\\n\\\\N', 'x'), (3, null, 'x'), (1, 'out', 'x')`;

function contextOf({ folder, env }: Project) {
  return {
    folder,
    secrets: env as Record<string, string>,
    signal: new AbortController().signal,
    emit: () => undefined,
  };
}

describe('a page of rows', () => {
  it('is filtered, in key order, cut, and without disabled fields, from either side', async () => {
    const project = await createProject(SOURCE);
    project.catalog({ t: { where: 'id > $low', fields: { card: false } } }, {}, { parameters: { low: 1 } });
    const page = (from: 'source' | 'target', offset: number) =>
      runJob('rows', { object: 'shop.t', from, offset, limit: 2 }, contextOf(project));
    await project.run('extract');
    await assert.rejects(page('target', 0), /has not been loaded/);
    await project.load();
    for (const from of ['source', 'target'] as const) {
      const [first, second] = [await page(from, 0), await page(from, 2)];
      assert.deepEqual(
        first.columns.map(({ name }) => name).filter((name) => name !== '_loaded_at'),
        ['id', 'v'],
      );
      assert.deepEqual([first.more, second.more], [true, false]);
      assert.deepEqual(
        [...first.rows, ...second.rows].map((row) => row.slice(0, 2)),
        [
          ['2', 'a\tb\n\\N'],
          ['3', null],
          ['10', `${'é'.repeat(1000)}…`],
        ],
      );
    }
  });

  it("applies a file's filter", async () => {
    const project = await createProject();
    project.env.SHOP_URL = 'csv:drops';
    project.write('drops/t.csv', 'id,v,card\n1,a,x\n2,b,y\n3,,y\n');
    project.catalog({ t: { where: "card = 'y'", fields: { card: false } } });
    const page = await runJob('rows', { object: 'shop.t', from: 'source', offset: 0, limit: 5 }, contextOf(project));
    assert.deepEqual(page.rows, [
      ['2', 'b'],
      ['3', null],
    ]);
  });
});

describe('testing a connection', () => {
  it('counts its objects with no catalog file, and names a database that is missing', async () => {
    const project = await createProject(SOURCE);
    const test = (text: string) => runJob('testConnection', { name: 'shop', text }, contextOf(project));
    assert.equal((await test(project.source.url)).objects, 1);
    await assert.rejects(test('embedded:absent'), /absent|shop/);
  });
});
