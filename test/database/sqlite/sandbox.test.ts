import { assertGeneratedStayHidden } from '../workspace/generated-fixture';
import { assertWorksAsDatabase, twoTables } from '../workspace/structure-fixture';
import { sqliteProject } from './fixture';

describe('a sandbox filled from SQLite', () => {
  it('has its ids, defaults, keys and indexes', async () => {
    await assertWorksAsDatabase(await sqliteProject(twoTables('integer primary key', 'datetime')));
  });

  it('gets no field that is computed from a masked one, and neither does a load', async () => {
    const project = await sqliteProject(`create table t (email text check (email not in ('a', ',')), -- as (n),
        n numeric(9, 0) default (cast(1 as int)), 'loud' text generated always AS (upper([EMAIL])) stored,
        twice int as (n * 2 + 0 * length('email')), unique (n, email));
      alter table t add louder text as ("loud" || '!'); insert into t (email) values ('real@shop.test')`);
    await assertGeneratedStayHidden(project);
  });
});
