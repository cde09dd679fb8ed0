import assert from 'node:assert/strict';
import type { Project } from '../../support/project';
import { createStaging, replicate, rowsOf, stagingTable } from '../../support/replication';

async function failure(project: Project): Promise<string> {
  const { code, stderr } = await project.run('merge');
  assert.equal(code, 1, stderr);
  return stderr;
}

describe('a merge that could leave wrong rows', () => {
  it('fails for as long as the records that it failed for are in staging', async () => {
    const project = await createStaging(
      `${stagingTable('t')} insert into sap.t values (1, 1, 'I', 'a'), (2, 1, '?', 'b')`,
    );
    replicate(project, { t: {} });
    await failure(project);
    await project.target.query(`insert into sap.t values (3, 1, 'I', 'c')`);
    assert.match(await failure(project), /1 that an earlier one rejected is not/);
    assert.equal(String(await rowsOf(project, 't_merge', 'id')), '1,3');
    await project.target.query('delete from sap.t where id = 2');
    await project.json('merge');
  });

  for (const [older, newer, fault] of [
    ['9', '10', /numbers of different lengths/],
    ['9/30/2024 10:00', '10/1/2024 10:00', /do not begin with the year/],
    ['2024-01-01T12:00:00+02:00', '2024-01-01T11:00:00Z', /different zones/],
    ['0/FFFFFF', '0/1000000', /log positions/],
    ['2024-01-01T09:00:00+00:00', '2024-01-01T11:00:00.5Z', undefined],
  ] as const) {
    it(`${fault ? 'refuses' : 'takes'} the texts ${older} and ${newer} as timestamps`, async () => {
      const project = await createStaging(`create table sap.t (id int, ts text, op text, v text);
        insert into sap.t values (1, '${newer}', 'U', 'new'), (1, '${older}', 'I', 'old')`);
      replicate(project, { t: {} });
      if (fault) return assert.match(await failure(project), fault);
      await project.json('merge');
      assert.equal(String(await rowsOf(project, 't_merge', 'v')), 'new');
    });
  }
});
