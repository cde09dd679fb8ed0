import { closeMariaDbSessions, mariaDbProject } from '../../support/mariadb-project';
import { assertGeneratedStayHidden } from '../workspace/generated-fixture';
import { assertWorksAsDatabase, twoTables } from '../workspace/structure-fixture';

describe('a sandbox filled from MariaDB', () => {
  afterEach(closeMariaDbSessions);

  it('has its ids, defaults, keys and indexes', async () => {
    const { project } = await mariaDbProject(twoTables('int auto_increment primary key', 'datetime'));
    await assertWorksAsDatabase(project);
  });

  it('gets no field that is computed from a masked one, and neither does a load', async () => {
    const { project } =
      await mariaDbProject(`create table t (email text, n int, loud text as (concat('it''s ', upper(EMAIL))) stored,
        louder text as (concat(loud, '!')), twice int as (n * 2));
      insert into t (email, n) values ('real@shop.test', 1)`);
    await assertGeneratedStayHidden(project);
  });
});
