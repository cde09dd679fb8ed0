import assert from 'node:assert/strict';
import { closeMariaDbSessions, mariaDbProject } from '../../support/mariadb-project';
import { objectNamed } from '../../support/project';

const SETTINGS = { mergeStrategy: 'incremental', watermark: 'at', candidateKey: 'id', lookback: '1m' };
const table = (name: string, first: string, second = 'b') => `
  create table ${name} (id int primary key, v text, at datetime);
  insert into ${name} values (1, '${first}', '2020-01-01'), (2, '${second}', '2021-01-01'), (3, 'c', '2024-01-01');`;

describe('a MariaDB object that was replaced', () => {
  afterEach(closeMariaDbSessions);

  for (const grant of ['select', 'select, show view, process']) {
    it(`is read whole by a login with ${grant}`, async () => {
      const replaced = ['remade', 'swapped', 'refilled', 'redefined', 'over_refilled'];
      const { project, source, server, database } = await mariaDbProject(`
        ${['remade', 'swapped', 'refilled', 'kept'].map((name) => table(name, 'old')).join('')} ${table('ghost', 'new')}
        create view redefined as select * from kept; create view over_refilled as select * from refilled`);
      await source.query(`create user ${database} identified by 'p'; grant ${grant} on *.* to ${database}`);
      project.env.SHOP_URL = server.url(database, { user: database, password: 'p' });
      project.catalog(Object.fromEntries([...replaced, 'kept'].map((name) => [name, SETTINGS])));
      await project.json('load');
      await source.query(`drop table remade; ${table('remade', 'new')}
        rename table swapped to gone, ghost to swapped;
        truncate refilled; insert into refilled select * from remade;
        create or replace view redefined as select id, v, at from remade;
        update kept set v = 'later', at = '2024-02-01' where id = 2`);
      const run = await project.json('load');
      for (const name of replaced) {
        assert.deepEqual([name, (await project.rows(name, 'v')).flat()], [name, ['b', 'c', 'new']]);
      }
      assert.equal(objectNamed(run, 'kept').read, 2);
      const again = await project.json('load');
      assert.deepEqual(new Set(again.objects.map(({ read }) => read)), new Set([1]));
    });
  }

  it('is found out by a plain login, though its first thousand rows are as before', async () => {
    const fill = (late: string) => `insert into t (v) select if(seq > 1200, '${late}', 'same') from seq_1_to_1500`;
    const { project, source, server, database } = await mariaDbProject(
      `create table t (id serial primary key, v text); ${fill('old')}`,
    );
    await source.query(`create user ${database} identified by 'p'; grant select on ${database}.* to ${database}`);
    project.env.SHOP_URL = server.url(database, { user: database, password: 'p' });
    project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'id' } });
    await project.load();
    await source.query(`truncate t; ${fill('new')}`);
    assert.equal((await project.load()).updated, 300);
  });

  it('is told from one that was made within the same second', async () => {
    const { project, source, server, database } = await mariaDbProject('do 0');
    await source.query(`create user ${database} identified by 'p'; grant select on ${database}.* to ${database}`);
    project.env.SHOP_URL = server.url(database, { user: database, password: 'p' });
    project.catalog({ t: SETTINGS });
    await source.query(`do sleep(1 - microsecond(now(6)) / 1e6); ${table('t', 'a')}`);
    await project.load();
    await source.query(`drop table t; ${table('t', 'a')} insert into t values (4, 'new', '2020-01-01')`);
    assert.equal((await project.load()).inserted, 1);
  });
});
