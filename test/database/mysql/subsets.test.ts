import assert from 'node:assert/strict';
import { closeMariaDbSessions, mariaDbProject } from '../../support/mariadb-project';
import { objectNamed } from '../../support/project';
import { publicData } from '../../support/public-data';
import { assertChinookSubset, sandboxOf, valuesOf } from '../workspace/subset-fixture';
import { subsetSuite } from '../workspace/subset-suite';

describe('a sandbox from MariaDB', () => {
  afterEach(closeMariaDbSessions);

  subsetSuite(async (sql) => (await mariaDbProject(sql)).project, { seed: 3 });

  it('has a share of Chinook', async () => {
    const sql = publicData('chinook/mysql.sql').toString();
    await assertChinookSubset((await mariaDbProject(sql.slice(sql.indexOf('CREATE TABLE')))).project);
  });

  it('follows binary keys', async () => {
    const { project } =
      await mariaDbProject(`create table a (id varbinary(4) primary key, n int); insert into a values (x'00ff', 1), (x'01', 2);
      create table b (id int primary key, a varbinary(4) references a (id)); insert into b values (1, x'00ff'), (2, x'01')`);
    sandboxOf(project, { subset: true, tableFilters: [{ tables: ['a'], filter: 'n = 1' }] });
    await project.json('populate', 'qa');
    assert.equal(await valuesOf(project, 'box.b'), '1');
  });

  it('has the constant defaults of bits, bytes and escaped text', async () => {
    const { project } =
      await mariaDbProject(String.raw`create table t (id int primary key, a bit(1) not null default b'1',
      b varbinary(9) not null default '', c varchar(9) not null default 'a\\b', d bit(4) default b'10', check (id > 0))`);
    sandboxOf(project, {});
    assert.match(objectNamed(await project.json('populate', 'qa'), 't').warnings.join(), /Not carried over: the check/);
    assert.deepEqual(await project.target.query('insert into box.t (id) values (1) returning a, b, c, d'), [
      ['1', '\\x', 'a\\b', '0010'],
    ]);
    await assert.rejects(project.target.query('insert into box.t (id, b) values (2, null)'), /not-null/);
  });

  it('takes a value that is too long for the index of its unique prefix', async () => {
    const { project } = await mariaDbProject(`create table t (id int primary key, url text, unique (url(100)));
      insert into t select 1, group_concat(md5(seq) separator '') from seq_1_to_125`);
    sandboxOf(project, {});
    for (let turn = 0; turn < 2; turn++) {
      assert.match(
        objectNamed(await project.json('populate', 'qa'), 't').warnings.join(),
        /unique key on \(url\) was left out/,
      );
      assert.equal(await valuesOf(project, 'box.t', 'length(url)'), '4000');
    }
  });
});
