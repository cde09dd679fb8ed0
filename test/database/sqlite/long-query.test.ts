import { expectStreamed, MANY } from '../../support/long-queries';
import { sqliteProject } from './fixture';

const ENDLESS = 'with recursive s (n) as (select 1 union all select n + 1 from s) select n from s';

describe('a long result from SQLite', () => {
  it('is streamed', async () => {
    await expectStreamed(await sqliteProject('create table t (a);'), 'shop', `${ENDLESS} limit ${MANY}`, ENDLESS);
  });
});
