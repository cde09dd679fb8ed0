import assert from 'node:assert/strict';
import { createProject, type Project } from '../../support/project';
import { profileOf, sampleOf, storedText, UNLOCKED } from './jobs';

const SOURCE = `create table divisor as select 1 as n;
  create view t as select 1 / n as id, 'secret' as card, 'kept' as v from divisor`;

const UNDOINGS: Record<string, (project: Project, disable: (more?: object) => void) => Promise<string[]>> = {
  'fails in the source': async ({ source }) => source.query('update divisor set n = 0').then(() => ['load']),
  'cannot reach the source': ({ env, source }) => {
    env.SHOP_URL = source.url.replace(source.name, 'gone');
    return Promise.resolve(['load']);
  },
  'skips the object for its lowered level': (_project, disable) => {
    disable({ level: 'addressed' });
    return Promise.resolve(['load']);
  },
  'is a profile': () => Promise.resolve(['profile', 'shop.t', '--exact']),
};

describe('a field that is disabled after a load', () => {
  for (const level of ['managed', 'registered']) {
    for (const [how, arrange] of Object.entries(UNDOINGS)) {
      it(`leaves the profile and sample of a ${level} object, though the next run ${how}`, async () => {
        const project = await createProject(SOURCE);
        const write = (more: object) => project.catalog({ t: { level, sampleProbability: 1, ...more } }, {}, UNLOCKED);
        const disable = (more = {}) => write({ fields: { card: false }, ...more });
        write({});
        await project.load();
        assert.match(await storedText(project), /secret/);
        disable();
        await project.run(...(await arrange(project, disable)));
        assert.doesNotMatch(await storedText(project), /secret|card/);
        const { columns, rows } = await sampleOf(project);
        assert.deepEqual([columns.map(({ name }) => name), rows], [['id', 'v'], [['1', 'kept']]]);
      });
    }
  }

  it('comes back with the next load once it is enabled again', async () => {
    const project = await createProject(SOURCE);
    project.catalog({ t: {} });
    await project.load();
    project.catalog({ t: { fields: { card: false } } });
    await profileOf(project, '--exact');
    project.catalog({ t: {} });
    await project.load();
    assert.equal((await profileOf(project)).field.card?.min, 'secret');
  });
});
