import { expectStreamed, MANY } from '../../support/long-queries';
import { mariaDbProject, series } from '../../support/mariadb-project';

describe('a long result from MySQL', () => {
  it('is streamed', async () => {
    const { project } = await mariaDbProject(`create table t select seq as n from (${series(MANY)}) s`);
    project.catalog({});
    await expectStreamed(project, 'shop', 'select n from t order by n', 'select a.n from t a, t b, t c');
  });
});
