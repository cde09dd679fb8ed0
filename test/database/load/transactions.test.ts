import assert from 'node:assert/strict';
import { changes, type Project } from '../../support/project';
import { loaded, projectWith, TWO_ROWS } from './tables';

async function summary(project: Project, ...args: string[]) {
  const report = await project.load(...args);
  return { method: report.method, read: report.read, ...changes(report) };
}

describe('a full load by transaction ids', () => {
  // A transaction that is open anywhere in the server makes a load fetch again what was written after it began.
  it('fetches only the rows that were written, and finds the deleted keys', async () => {
    const project = await projectWith(TWO_ROWS);
    assert.deepEqual(await summary(project), { method: 'everything', read: 2, inserted: 2 });
    assert.deepEqual(await summary(project), { method: 'transactions', read: 0 });
    await project.source.query(`insert into t values (3, 'c'); delete from t where id = 1`);
    const expected = { method: 'transactions', read: 1, inserted: 1, deleted: 1 };
    assert.deepEqual(await summary(project, '--dry-run'), expected);
    assert.deepEqual(await summary(project), expected);
    await project.source.query('update t set id = 4 where id = 2');
    assert.deepEqual(await summary(project), expected);
    assert.equal(await loaded(project), '3:c 4:b');
    assert.deepEqual(await summary(project, '--full'), { method: 'everything', read: 2 });
    assert.deepEqual(await summary(project), { method: 'transactions', read: 0 });
  });

  it('looks for deleted keys only where the counts show some', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.load();
    const listsKeys = async () => /the source's keys/.test(String((await project.load('--dry-run')).statements));
    await project.source.query(`insert into t values (3, 'c'); update t set v = 'x' where id = 1`);
    assert.equal(await listsKeys(), false);
    await project.source.query('delete from t where id = 2');
    assert.equal(await listsKeys(), true);
  });

  it('says why it read everything', async () => {
    const project = await projectWith(TWO_ROWS);
    await project.load();
    await project.target.query(`update shop.t set v = 'edited' where id = 1`);
    const report = await project.load();
    assert.deepEqual([report.method, report.updated], ['everything', 1]);
    assert.match(report.methodReason ?? '', /target table was changed/);
  });

  it('meets a rejected row again', async () => {
    const project = await projectWith(
      `create table t (id int primary key, v text); insert into t values (1, '1'), (2, 'two')`,
      { rejectionThreshold: 1, fields: { v: { type: 'integer' } } },
    );
    assert.deepEqual([(await project.load()).rejected, (await project.load()).rejected], [1, 1]);
  });

  it('is not used for a view, nor for values that name other objects', async () => {
    const project = await projectWith(`create table named (); create table t (id int primary key, v regclass);
      insert into t values (1, 'named'); create view w as select id, v::text from t`);
    project.catalog({ t: {}, w: { candidateKey: 'id' } });
    await project.json('load');
    await project.source.query('alter table named rename to renamed');
    await project.json('load');
    assert.match(`${await loaded(project)} ${await loaded(project, 'w')}`, /^1:\S*renamed 1:\S*renamed$/);
  });

  it('updates a kept row that changed while a filter hid it', async () => {
    const project = await projectWith(`${TWO_ROWS}; create table allowed as select id from t`, {
      where: 'id in (select id from allowed)',
      deletes: 'ignore',
    });
    await project.load();
    await project.source.query(`delete from allowed where id = 1; update t set v = 'new' where id = 1`);
    await project.load();
    await project.source.query('insert into allowed values (1)');
    await project.load();
    assert.equal(await loaded(project), '1:new 2:b');
  });
});
