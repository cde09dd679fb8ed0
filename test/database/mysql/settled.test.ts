import assert from 'node:assert/strict';
import { closeMariaDbSessions, mariaDbProject } from '../../support/mariadb-project';
import { expectSettled } from '../verify/settled-fixture';

const ROWS = `create table t (id int primary key, v text, at datetime);
  insert into t values (1, 'a', '2024-01-01 00:00:00'), (2, 'b', '2024-01-02 00:00:00'), (3, 'c', '2024-01-03 00:00:00'),
    (4, 'd', '2024-01-04 00:00:00'), (5, 'e', '2024-02-01 00:00:00');`;
const WRITES = `update t set v = 'x', at = '2024-03-01 00:00:00' where id = 1; delete from t where id = 2;
  insert into t values (6, 'f', null);`;

describe('verify --settled on MariaDB', () => {
  afterEach(closeMariaDbSessions);

  it('compares everything without a watermark, and goes by one', async () => {
    const { project, source } = await mariaDbProject(ROWS);
    project.catalog({ t: {} });
    await project.load();
    assert.match(await expectSettled(project, 0), /Every row was compared.*no watermark/);
    project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'at', deletes: 'hard' } });
    await project.load();
    await source.query(WRITES);
    await expectSettled(project, 3);
    await project.target.query(
      `update shop.t set v = 'edited' where id = 3; delete from shop.t where id = 4; insert into shop.t (id) values (99)`,
    );
    await expectSettled(project, 3, ['different (3)', 'missing (4)', 'extra (99)']);
  });
});
