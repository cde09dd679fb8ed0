import assert from 'node:assert/strict';
import { rows, workbook } from '../../support/workbook';
import { deliver, filesProject } from './fixture';

const book = (...cells: (string | number)[][]) => ({
  'book.xlsx': workbook({ sheets: { t: rows(['id', 'v', 'pin'], ...cells) } }),
});

describe('loading a workbook', () => {
  it('keeps a column of numbers, and rejects its odd cells without showing a disabled field', async () => {
    const t = { candidateKey: 'id', rejectionThreshold: 'unlimited', fields: { pin: false } };
    const project = await filesProject(book([1, 10, 'secret'], [2, 20, 'secret']), { 'book.t': t });
    await project.load();
    const error = ' t="e"><v>#REF!</v>';
    deliver(project, book([1, '11', 'secret'], [2, error, 'secret'], [3, '1.234', 'secret'], [4, 4.5, error]));
    assert.equal((await project.load()).rejected, 2);
    assert.equal((await project.rows()).join(' '), '1,11 2,20 4,4.5');
    const rejects = JSON.stringify((await project.json('rejects')).rejects);
    assert.match(rejects, /row 3.*#REF!/);
    assert.match(rejects, /option \\"decimal/);
    assert.doesNotMatch(rejects, /secret/);
  });

  it('is extracted, advised on, masked, verified and put into a workspace', async () => {
    const objects = { 'book.t': { candidateKey: 'id', fields: { pin: { mask: 'blank' } } } };
    const project = await filesProject(book([1, 10, 'secret'], [2, 25, 'secret']), objects);
    project.catalog(objects, {}, { workspaces: { qa: { schemas: { qa: { shop: ['book.t'] } } } } });
    for (const command of [['extract'], ['suggest'], ['load'], ['verify'], ['populate', 'qa']]) {
      const result = await project.run(...command);
      assert.equal(result.code, 0, JSON.stringify(result));
    }
    const copied = await project.target.query('select id, v, pin from qa.t order by id');
    assert.deepEqual(copied, await project.rows('t', 'id, v, pin'));
    assert.equal(copied.length, 2);
    assert.doesNotMatch(copied.join(), /secret/);
  });

  it("fails a spoilt workbook's sheets with the cause, and keeps their rows", async () => {
    const project = await filesProject(book([1, 10, 'a']), { '*': {} });
    await project.load();
    deliver(project, { 'book.xlsx': 'spoilt' });
    assert.match(await project.loadError(), /book.xlsx is damaged/);
    assert.equal((await project.rows()).length, 1);
  });

  it('asks which sheet a set is of, and tells the set from a sheet of its name', async () => {
    const two = workbook({ sheets: { A: rows(['id', 'v'], [1, 'a']), B: rows(['id', 'v'], [2, 'b']) } });
    const project = await filesProject(
      { 't_1.xlsx': two, ...book([9, 9, 9]) },
      { t: { options: { files: 't_*.xlsx' } } },
    );
    assert.match(await project.loadError(), /"sheet" to one of: A, B/);
    project.catalog({ t: { options: { files: 't_*.xlsx', sheet: 'B' } } });
    await project.load();
    assert.deepEqual(await project.rows(), [['2', 'b']]);
  });
});
