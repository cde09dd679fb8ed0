import { closeMariaDbSessions, mariaDbProject } from '../../support/mariadb-project';
import { assertValueIsNotSql, SQL } from '../workspace/populate-fixture';

describe('populate from MariaDB', () => {
  afterEach(closeMariaDbSessions);

  it('filters MariaDB by a value, under a prescript and hints', async () => {
    const { project } = await mariaDbProject(SQL.replace('v text', 'v varchar(20)'));
    await assertValueIsNotSql(project, undefined, {
      globalFilter: 'v = $v and @ran = 1 and @@sort_buffer_size = 1048576',
      prescripts: { source: 'set @other = 0; set @ran = 1' },
      hints: [
        { tables: ['t'], source: { sort_buffer_size: 1048576 } },
        { tables: ['t'], source: 'MAX_EXECUTION_TIME(60000)' },
      ],
    });
  });
});
