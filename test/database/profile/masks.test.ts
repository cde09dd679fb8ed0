import assert from 'node:assert/strict';
import { createProject, type Project, type Settings } from '../../support/project';
import { SECRET } from '../workspace/subset-fixture';
import { profileOf, sampleOf, storedText } from './jobs';

const T = `create table t (id int primary key, v text); insert into t select n, 'REAL' from generate_series(1, 30) n`;
const MASKED = { v: { mask: 'hash' } };
const STALE = /profile and the sample of shop.public.t are out of date, because the mask of "\w+"/;

function catalogOf(project: Project, fields: Settings, level = 'registered'): void {
  project.env.MASK_SECRET = SECRET;
  const settings = { maskSecret: '${MASK_SECRET}', levels: { lockToManaged: false } };
  project.catalog({ t: { level, sampleProbability: 1, fields } }, {}, { settings });
}

async function assertHiddenUntilLoad(project: Project): Promise<void> {
  for (const flags of [[], ['--exact']]) {
    const { stdout, stderr } = await project.run('profile', 'shop.t', ...flags);
    assert.match(stdout + stderr, STALE);
  }
  await assert.rejects(sampleOf(project), STALE);
  await project.load();
  await profileOf(project, '--exact');
  await profileOf(project);
  assert.equal((await sampleOf(project)).rows.length, 30);
  assert.doesNotMatch(await storedText(project), /REAL/);
}

describe("a registered object's profile and sample", () => {
  for (const first of ['registered', 'managed']) {
    it(`are hidden from a new mask until the next load, if they were taken as ${first}`, async () => {
      const project = await createProject(T);
      catalogOf(project, {}, first);
      await project.load();
      if (first === 'managed') await project.json('level', 'shop.t', 'registered', '--yes');
      catalogOf(project, MASKED);
      await assertHiddenUntilLoad(project);
    });
  }

  it('are hidden where the mask is on a field that the metadata file lacks', async () => {
    const project = await createProject(T);
    catalogOf(project, MASKED);
    await project.load();
    await project.source.query(`alter table t add later text default 'REAL'`);
    await project.load();
    catalogOf(project, { '*': { mask: 'hash' }, id: { mask: 'none' } });
    await assertHiddenUntilLoad(project);
  });

  it('are hidden where a profile was taken while the mask was off', async () => {
    const project = await createProject(T);
    catalogOf(project, MASKED);
    await project.load();
    catalogOf(project, {});
    await profileOf(project, '--exact');
    catalogOf(project, MASKED);
    await assertHiddenUntilLoad(project);
  });
});
