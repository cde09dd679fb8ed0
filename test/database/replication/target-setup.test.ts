import assert from 'node:assert/strict';
import { CONTROL_MIGRATIONS } from '../../../server/src/engine/state/control-migrations';
import { onlyObject } from '../../support/project';
import { createStaging, failedMerge, replicate, rowsOf, stagingTable } from '../../support/replication';

describe('a replication in a target that is set up by others', () => {
  it('works under a publication for all tables, as does every table of the state', async () => {
    const project = await createStaging(`create publication p for all tables; ${stagingTable('t')}`);
    replicate(project, { t: { deleteType: 'hard' } });
    for (const ts of [1, 2]) {
      await project.target.query(`insert into sap.t values (null, ${ts}, 'U', 'v${ts}'), (2, ${ts}, 'D', null),
        (3, ${ts}, 'U', '__debezium_unavailable_value'), (4, ${ts}, 'D', null), (4, ${ts}, 'I', 'back')`);
      await project.json('merge');
    }
    assert.deepEqual((await rowsOf(project, 't_merge')).flat(), ['3', null, '4', 'back', null, 'v2']);
    replicate(project, { t: { enabled: false } });
    await project.json('merge');
    await project.target.query(['create schema _tidemark_control', ...CONTROL_MIGRATIONS.flat()].join(';'));
    const unidentified = await project.target.query(`
      select oid::regclass from pg_class c where relkind = 'r' and relnamespace::regnamespace::text ~ '^(sap|_tidemark)'
        and relreplident <> 'f' and not exists (select from pg_index where indrelid = c.oid and indisprimary)`);
    assert.deepEqual(unidentified, [['sap.t']]);
  });

  it('names the privilege that its login lacks, in a dry run too', async () => {
    const [login, owner] = ['merger', 'stager'].map((name) => `${name}_of_${process.pid}`);
    const project = await createStaging(`${stagingTable('t')} insert into sap.t values (1, 1, 'I', 'a');
      create role ${login} login password 'secret'; create role ${owner}; alter table sap.t owner to ${owner};
      grant usage on schema sap to ${login}; grant all on sap.t to ${login}`);
    const url = Object.assign(new URL(project.target.url), { username: login, password: 'secret' });
    await project.target.query(`grant create on database ${url.pathname.slice(1)} to ${login}`);
    project.env.LAKE_URL = url.href;
    replicate(project, { t: {} });
    for (const remedy of [`grant ${owner} to ${login}`, `grant create on schema sap to ${login}`]) {
      for (const args of [['--dry-run'], []])
        assert.ok((await failedMerge(project, ...args)).error.includes(remedy), remedy);
      await project.target.query(remedy);
    }
    assert.equal(onlyObject(await project.json('merge')).inserted, 1);
  });
});
