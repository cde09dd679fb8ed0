import assert from 'node:assert/strict';
import { createProject, type Project, type Settings } from '../../support/project';

const shown = async (project: Project) => (await project.rows('t', 'id, name, v')).join(' ');

describe('a full load with no key and rejected rows', () => {
  async function loaded(): Promise<Project> {
    const project = await createProject(`create table t (id int, name text, v text);
      insert into t values (1, 'a', '1'), (2, 'b', '2'), (3, 'c', '3'), (3, 'c', '3')`);
    project.catalog({ t: { rejectionThreshold: 9, fields: { v: { type: 'integer' } } } });
    await project.load();
    return project;
  }

  it('keeps the earlier copy until the row is fixed, and follows all other changes', async () => {
    const project = await loaded();
    await project.source.query(`update t set v = 'n/a' where id = 2; update t set v = '10' where id = 1;
      delete from t where id = 3; insert into t values (4, 'd', 'n/a')`);
    await project.load();
    assert.equal(await shown(project), '1,a,10 2,b,2');
    await project.source.query(`update t set v = '11', name = 'd' where id = 1`);
    await project.load();
    await project.source.query(`update t set v = '12' where id = 1`);
    await project.load();
    assert.equal(await shown(project), '1,d,12 2,b,2');
    await project.source.query(`update t set v = '20' where id = 2`);
    await project.load();
    assert.equal(await shown(project), '1,d,12 2,b,20');
  });

  it('keeps one of two equal rows for each that is rejected', async () => {
    const project = await loaded();
    await project.source.query(`update t set v = 'n/a' where ctid = (select max(ctid) from t where id = 3)`);
    await project.load();
    assert.equal(await shown(project), '1,a,1 2,b,2 3,c,3 3,c,3');
  });

  it('fails where it would take a guess', async () => {
    const project = await loaded();
    await project.source.query(`update t set v = 'n/a', name = 'B' where id = 2`);
    assert.match(await project.loadError(), /1 of the rows .* did not come back.*candidateKey.*--allow-deletes/);
    assert.match(await shown(project), /2,b,2/);
    await project.load('--allow-deletes');
    assert.doesNotMatch(await shown(project), /2,b,2/);
  });
});

describe("the earlier copy of a file's rejected row", () => {
  for (const settings of [{}, { candidateKey: 'id' }] as Settings[]) {
    it(`stays while deleted rows go, with ${JSON.stringify(settings)}`, async () => {
      const project = await createProject();
      project.env.SHOP_URL = 'csv:files';
      project.catalog({ t: { rejectionThreshold: 9, fields: { v: { type: 'numeric(4,2)' } }, ...settings } });
      const load = (lines: string) => {
        project.write('files/t.csv', `id,name,v\n${lines.replaceAll(' ', '\n')}\n`);
        return project.load();
      };
      await load('1,ann,10 2,bob,20 3,cy,30 4,di,40 5,ed,50');
      for (const fifth of ['51', '52']) {
        await load(`1,ann,n/a 2,bob,20,more 4,di,40 5,ed,${fifth}`);
        assert.equal(await shown(project), `1,ann,10.00 2,bob,20.00 4,di,40.00 5,ed,${fifth}.00`);
      }
      await project.json('verify');
    });
  }
});
