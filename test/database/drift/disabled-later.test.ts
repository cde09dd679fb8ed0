import assert from 'node:assert/strict';
import { runJob } from '../../../server/src/engine/run-job';
import { createProject, type Project, type Settings } from '../../support/project';
import { columnsOf } from '../load/tables';
import { profileOf, sampleOf, UNLOCKED } from '../profile/jobs';

const SOURCE = `create table t (id int primary key, v text, card text);
  insert into t values (1, '10', 'secret'), (2, 'n/a', 'secret')`;
const RENAME = 'alter table t rename card to pan';

function write(project: Project, fields: Settings, settings: Settings = {}): void {
  const t = { sampleProbability: 1, rejectionThreshold: 9, fields: { v: { type: 'int' }, ...fields }, ...settings };
  project.catalog({ t }, {}, UNLOCKED);
}

async function loaded(fields: Settings = {}, settings: Settings = {}): Promise<Project> {
  const project = await createProject(SOURCE);
  write(project, fields, settings);
  await project.load();
  return project;
}

function targetPage({ folder, env }: Project) {
  const context = { folder, secrets: env, signal: new AbortController().signal, emit: () => undefined };
  return runJob('rows', { object: 'shop.t', from: 'target', offset: 0, limit: 10 }, context);
}

const rejectsOf = async (project: Project) => (await project.json('rejects')).rejects;
const storedRejects = async ({ target }: Project) => String(await target.query('table _tidemark.rejects'));

describe('a loaded field that is renamed, and disabled under its new name', () => {
  for (const level of ['managed', 'registered']) {
    it(`is not shown under its old one before the next ${level} load`, async () => {
      const project = await loaded({}, { level });
      await project.source.query(RENAME);
      await project.json('extract');
      write(project, { pan: false }, { level });
      assert.deepEqual((await sampleOf(project)).rows, [['1', '10']]);
      assert.deepEqual(Object.keys((await profileOf(project)).field), ['id', 'v']);
      assert.deepEqual(Object.keys((await profileOf(project, '--exact')).field), ['id', 'v']);
      if (level === 'managed')
        assert.doesNotMatch(JSON.stringify([await targetPage(project), await rejectsOf(project)]), /secret/);
    });
  }

  for (const order of ['at once', 'after it was disabled']) {
    it(`has its column renamed, and so purged, when renamed ${order}`, async () => {
      const project = await loaded();
      if (order !== 'at once') {
        write(project, { card: false });
        await project.load();
      }
      await project.source.query(RENAME);
      write(project, { pan: false });
      assert.match(await project.loadError('--purge-disabled'), /would drop .*"card".*--yes/);
      await project.load();
      assert.deepEqual(await project.rows('t', 'id, pan'), [['1', 'secret']]);
      await project.load('--purge-disabled', '--yes');
      assert.deepEqual(await columnsOf(project), ['_loaded_at', 'id', 'v']);
    });
  }

  it('leaves its column to a new field of its old name', async () => {
    const project = await loaded();
    await project.source.query(`${RENAME}; alter table t add card text default 'masked'`);
    write(project, { pan: false });
    await project.load();
    assert.deepEqual(await project.rows('t', 'id, card'), [['1', 'masked']]);
  });

  it('does not hide a field that is merely newer than the metadata', async () => {
    const project = await loaded({ card: false });
    await project.source.query('alter table t add extra int default 5');
    await project.load();
    assert.deepEqual((await sampleOf(project)).rows, [['1', '10', '5']]);
    assert.equal((await profileOf(project)).field.extra?.max, '5');
    assert.match((await rejectsOf(project))[0]?.raw ?? '', /"extra":5/);
  });
});

describe('a stored reject with a field that is disabled later', () => {
  it('is listed without its values at once, and removed by a confirmed purge', async () => {
    const project = await loaded();
    write(project, { card: false });
    await project.load();
    const [newer, older] = await rejectsOf(project);
    assert.equal(newer?.raw, '{"id":2,"v":"n/a"}');
    assert.deepEqual([older?.position, older?.reason], ['(id) = (2)', newer?.reason]);
    assert.match(older?.raw ?? '', /^\(withheld/);

    await project.target.query('alter table shop.t drop card');
    assert.match(await project.loadError('--purge-disabled'), /1 stored reject.*--yes/);
    assert.match(await storedRejects(project), /secret/);
    await project.load('--purge-disabled', '--yes');
    assert.doesNotMatch(await storedRejects(project), /secret/);
    assert.equal((await rejectsOf(project)).length, 2);
  });

  it('shows neither a reason nor a key that quotes the field', async () => {
    const project = await createProject(SOURCE);
    write(project, { card: { type: 'int' } }, { candidateKey: ['id', 'card'], rejectionThreshold: 0 });
    await project.loadError();
    assert.match((await rejectsOf(project)).map(({ position, reason }) => position + reason).join(), /secret.*secret/);
    write(project, { card: false });
    assert.doesNotMatch(JSON.stringify(await rejectsOf(project)), /secret/);
  });

  it('is withheld too where an earlier version did not note its fields', async () => {
    const project = await loaded();
    await project.target.query('update _tidemark.rejects set held = null');
    assert.match((await rejectsOf(project))[0]?.raw ?? '', /secret/);
    write(project, { card: false });
    assert.doesNotMatch(JSON.stringify(await rejectsOf(project)), /secret/);
  });
});

describe('a field that is disabled after runs have quoted it', () => {
  it('is withheld from their history, and the purge that the next load names removes it', async () => {
    const project = await createProject(`${SOURCE}, (3, '30', '7')`);
    const batches = { b: { steps: [{ load: 'shop' }] } };
    const fields = { card: { type: 'int' } };
    project.catalog({ t: { fields, rejectionThreshold: 9, sampleProbability: 1 } }, {}, { batches });
    assert.equal((await project.run('batch', 'run', 'b')).code, 0);
    project.catalog({ t: { candidateKey: ['id', 'card'] } });
    assert.equal((await project.run('verify')).code, 1);
    assert.match(JSON.stringify(await project.json('runs')), /secret/);

    project.catalog({ t: { fields: { card: false }, sampleProbability: 1 } });
    assert.doesNotMatch(JSON.stringify(await project.json('runs')), /secret/);
    assert.match((await project.load()).warnings.join(), /"tidemark load shop.public.t --purge-disabled --yes"/);
    await project.load('--purge-disabled', '--yes');
    const state = await project.target.value(`select schema_to_xml('_tidemark', true, false, '')`);
    assert.doesNotMatch(state ?? 'secret', /secret/);
  });
});
