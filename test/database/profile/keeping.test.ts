import assert from 'node:assert/strict';
import { changes, createProject } from '../../support/project';
import { profileOf, sampleOf, storedText, UNLOCKED } from './jobs';

const SOURCE = `create table t (id int primary key, v text, card text);
  insert into t values (1, '10', 'secret'), (2, 'n/a', 'secret'), (3, '30', 'secret'), (4, '40', 'secret')`;

async function projectWith(settings) {
  const project = await createProject(SOURCE);
  project.catalog({ t: { sampleProbability: 1, ...settings } }, {}, UNLOCKED);
  return project;
}

describe('what is kept of a profile and a sample', () => {
  it('is refreshed by a load that changed rows, and by no other', async () => {
    const project = await projectWith({});
    await project.load();
    const { takenAt } = await profileOf(project);
    await project.load();
    assert.equal((await profileOf(project)).takenAt, takenAt);
    await project.source.query('delete from t where id = 4');
    await project.load();
    assert.equal((await profileOf(project)).rows, 3);
    const { rows, more } = await sampleOf(project, 1, 1);
    assert.deepEqual([rows, more], [[['2', 'n/a', 'secret']], true]);
  });

  it('loses a field once it is disabled, though no row changed and its column stays', async () => {
    const project = await projectWith({});
    await project.load();
    assert.match(await storedText(project), /secret/);
    project.catalog({ t: { sampleProbability: 1, fields: { card: false } } });
    assert.doesNotMatch(JSON.stringify([await profileOf(project), await sampleOf(project)]), /secret|card/);
    assert.deepEqual(changes(await project.load()), {});
    assert.doesNotMatch(await storedText(project), /secret|card/);
    await profileOf(project, '--exact');
    assert.doesNotMatch(await storedText(project), /secret|card/);
  });

  it('shows a field that the metadata file does not list yet, unless the catalog excludes it', async () => {
    const project = await projectWith({});
    await project.load();
    await project.source.query('alter table t add extra int default 5');
    await project.load();
    assert.equal((await profileOf(project)).field.extra.max, '5');
    project.catalog({ t: { fields: { '*': false, id: {} } } });
    assert.deepEqual(Object.keys((await profileOf(project)).field), ['id']);
  });

  it('loses its sample when the probability becomes 0', async () => {
    const project = await projectWith({});
    await project.load();
    project.catalog({ t: { sampleProbability: 0 } });
    await project.load();
    assert.equal(await project.target.value('select count(*) from _tidemark.samples'), '0');
    await assert.rejects(sampleOf(project), /keeps no sample/);
  });

  it('never fails a load', async () => {
    const project = await projectWith({});
    await project.load();
    await project.target.query('alter table _tidemark.samples add check (false) not valid');
    await project.source.query('delete from t where id = 4');
    const report = await project.load();
    assert.deepEqual(changes(report), { deleted: 1 });
    assert.match(report.warnings.join(), /no profile or sample/);
    assert.equal((await profileOf(project)).rows, 3);
  });

  it('is all that a registered load leaves, and a dry run leaves nothing', async () => {
    const fields = { v: { type: 'int' }, card: false };
    const project = await projectWith({ level: 'registered', where: 'id < 4', fields });
    assert.equal((await project.load('--dry-run')).read, 3);
    assert.deepEqual(await project.targetSchemas(), []);
    const report = await project.load();
    assert.deepEqual([report.loadType, report.read, report.rejected, changes(report)], ['statistics', 3, 1, {}]);
    assert.equal(await project.target.value(`select count(*) from pg_tables where tablename = 't'`), '0');
    assert.equal(await project.target.value('select count(*) from _tidemark.rejects'), '0');
    const { rows, rejected, field } = await profileOf(project);
    assert.deepEqual([rows, rejected, field.v.mean], [2, 1, '20']);
    assert.deepEqual((await sampleOf(project)).rows.flat(), ['1', '10', '3', '30']);
    await project.source.query(`update t set v = '50' where id = 2`);
    assert.equal((await profileOf(project)).field.v.mean, '20');
    assert.equal((await profileOf(project, '--exact')).field.v.mean, '30');
  });

  it('is nothing for an addressed object, as the command says', async () => {
    const project = await projectWith({ level: 'addressed' });
    await project.run('extract');
    const { code, stderr } = await project.run('profile', 'shop.t');
    assert.equal(code, 1);
    assert.match(stderr, /addressed, so it keeps no profile/);
  });
});
