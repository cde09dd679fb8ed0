import assert from 'node:assert/strict';
import { closeMariaDbSessions, mariaDbProject } from '../../support/mariadb-project';
import { contents, ORDERS, queriesSuite } from '../load/queries-suite';

describe('a query of MySQL', () => {
  afterEach(closeMariaDbSessions);
  queriesSuite(async () => (await mariaDbProject(ORDERS)).project);

  it("has a table's types", async () => {
    const { project } = await mariaDbProject(`create table t (a bigint unsigned, b decimal(30,9), c decimal(5) unsigned,
        d float, e datetime(3), f timestamp(6) null, g time(2), h year, i bit(3), j enum('x'), k varchar(7) charset latin1,
        l char(2), m mediumtext, n varbinary(4), o blob, p json, r int(5) zerofill, s date, u tinyint, v point);
      insert into t values (18446744073709551615, 1.123456789, 99999, 1.2345678, '2024-01-02 03:04:05.678', now(6), '100:00:00.5',
        2024, 5, 'x', 'é', 'ab', 'long', x'00ff', x'01', '{}', 7, '2024-01-02', -1, point(1, 2))`);
    project.catalog({ t: null, q: { sql: 'select * from t' } });
    await project.json('load');
    assert.deepEqual(await contents(project, 'q'), await contents(project, 't'));
  });

  it('writes nothing through a function', async () => {
    const { project, source } = await mariaDbProject(`${ORDERS} create table log (n int) engine = MyISAM`);
    const body = 'begin insert into log values (1); return 1; end';
    await source.query(`create function plain() returns int modifies sql data ${body}`);
    await source.query(`create function sly() returns int reads sql data ${body}`);
    project.catalog({
      a: { sql: 'select plain() n' },
      b: { sql: 'select sly() n' },
      c: { sql: 'select count(*) n from log' },
    });
    const errors = (await project.failedRun()).objects.map(({ error }) => error).join();
    assert.match(errors, /may write.*READ ONLY/is);
    await project.load('shop.c');
    assert.equal((await project.rows('c', 'n')).join(), '0');
  });
});
