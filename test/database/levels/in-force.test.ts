import assert from 'node:assert/strict';
import { createProject } from '../../support/project';
import { profileOf, sampleOf } from '../profile/jobs';
import { audited, catalogText, refused, unlocked } from './fixture';

const TABLE = `create table t (id int primary key, v text, at date); insert into t values (1, 'a', '2024-01-01')`;

describe('the level that a command goes by', () => {
  it('is managed for a promotion, which is refused unless the entry would do there', async () => {
    const project = await createProject(TABLE);
    const entry = { level: 'addressed', mergeStrategy: 'incremental', fields: { id: { enabled: false } } };
    project.catalog({ t: entry }, {}, unlocked());
    await project.load();
    const before = [catalogText(project), await audited(project)];
    for (const command of ['level shop.t managed', 'publish shop.t --to t.csv']) {
      const output = await refused(project, ...command.split(' '));
      assert.match(output, /\[missing-watermark\]/);
      assert.match(output, /\[disabled-field\]/);
    }
    assert.deepEqual([catalogText(project), await audited(project)], before);
    assert.ok(!project.files().includes('t.csv'));
    await project.json('level', 'shop.t', 'registered');
  });

  it('is managed for a temporary promotion, whose source has since lost its key', async () => {
    const project = await createProject(TABLE);
    project.catalog({ t: { level: 'addressed', mergeStrategy: 'incremental', watermark: 'at' } }, {}, unlocked());
    await project.load();
    await project.source.query('alter table t drop constraint t_pkey');
    assert.match(await refused(project, 'publish', 'shop.t', '--to', 't.csv'), /\[missing-key\]/);
  });

  it("is the target's for the profile and sample of a managed object, whatever the new default", async () => {
    const project = await createProject(TABLE);
    project.catalog({ t: {} }, {}, unlocked());
    await project.load();
    await project.source.query('insert into t values (2)');
    for (const level of ['addressed', 'registered']) {
      project.catalog({ t: {} }, {}, unlocked({ default: level }));
      assert.equal((await profileOf(project, '--exact')).rows, 1);
      assert.equal((await sampleOf(project)).rows.length, 1);
    }
  });

  it("is the target's for the profile of a registered object, once the default is managed again", async () => {
    const project = await createProject(TABLE);
    project.catalog({ t: {} }, {}, unlocked({ default: 'registered' }));
    await project.load();
    await project.source.query('insert into t values (2)');
    project.catalog({ t: {} }, {}, unlocked());
    assert.equal((await profileOf(project, '--exact')).rows, 2);
  });
});
