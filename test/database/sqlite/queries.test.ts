import assert from 'node:assert/strict';
import { assertWithheld, contents, ORDERS, queriesSuite, SECRETS } from '../load/queries-suite';
import { sqliteProject } from './fixture';

describe('a query of SQLite', () => {
  queriesSuite(() => sqliteProject(ORDERS));

  it("shows no disabled field's value in an error", async () => {
    await assertWithheld(await sqliteProject(SECRETS), "json_extract('{}', card) is null", /bad JSON path/);
  });

  it("has a table's types", async () => {
    const project = await sqliteProject(`create table t (a integer, b decimal(8,2), c datetime, d blob, e real);
      insert into t values (9223372036854775807, 1.5, '2024-01-02 03:04:05', x'00', null);`);
    project.catalog({ t: null, q: { sql: 'select * from t' } });
    await project.json('load');
    assert.deepEqual(await contents(project, 'q'), await contents(project, 't'));
  });
});
