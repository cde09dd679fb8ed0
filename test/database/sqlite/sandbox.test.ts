import { assertWorksAsDatabase, twoTables } from '../workspace/structure-fixture';
import { sqliteProject } from './fixture';

describe('a sandbox filled from SQLite', () => {
  it('has its ids, defaults, keys and indexes', async () => {
    await assertWorksAsDatabase(await sqliteProject(twoTables('integer primary key', 'datetime')));
  });
});
