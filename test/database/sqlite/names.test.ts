import assert from 'node:assert/strict';
import { changes } from '../../support/project';
import { runSql, sqliteProject } from './fixture';

describe('the names of a SQLite source', () => {
  it('are renamed in place by "naming", "as" and a change of letter case', async () => {
    const project = await sqliteProject(`create table OrderLines (LineID integer primary key, Qty text);
      insert into OrderLines values (1, 'a'); `);
    const settings = { mergeStrategy: 'history' };
    project.catalog({ OrderLines: settings });
    await project.load();
    runSql(project, `update OrderLines set Qty = 'b'`);
    await project.load();
    project.catalog({ OrderLines: { ...settings, fields: { Qty: { as: 'v' } } } }, { naming: 'snake_case' });
    assert.deepEqual(changes(await project.load()), {});
    assert.deepEqual((await project.rows('order_lines', 'v')).flat(), ['a', 'b']);
    runSql(project, 'alter table OrderLines rename to x; alter table x rename to orderlines');
    assert.deepEqual(changes(await project.load()), {});
    assert.deepEqual((await project.rows('orderlines', 'v')).flat(), ['a', 'b']);
  });
});
