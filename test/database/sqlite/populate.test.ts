import { join } from 'node:path';
import { Database } from 'node-sqlite3-wasm';
import { createProject } from '../../support/project';
import { assertValueIsNotSql, SQL } from '../workspace/populate-fixture';

describe('populate from SQLite', () => {
  it('filters SQLite by a value', async () => {
    const project = await createProject();
    const database = new Database(join(project.folder, 'shop.db'));
    database.exec(SQL);
    database.close();
    await assertValueIsNotSql(project, 'sqlite:shop.db');
  });
});
