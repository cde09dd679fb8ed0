import { closeMariaDbSessions, mariaDbProject } from '../../support/mariadb-project';
import { assertWorksAsDatabase, twoTables } from '../workspace/structure-fixture';

describe('a sandbox filled from MariaDB', () => {
  afterEach(closeMariaDbSessions);

  it('has its ids, defaults, keys and indexes', async () => {
    const { project } = await mariaDbProject(twoTables('int auto_increment primary key', 'datetime'));
    await assertWorksAsDatabase(project);
  });
});
