import assert from 'node:assert/strict';
import { openSession } from '../../../server/src/db/connect';
import { resolveEndpoint } from '../../../server/src/catalog/connections/resolve-endpoint';
import { MIGRATIONS } from '../../../server/src/engine/state/migrations';
import { prepareTarget } from '../../../server/src/engine/state/schema';
import { createProject } from '../../support/project';

const NEXT = ['alter table _tidemark.tables add column note text'];

async function migrate(project, ...later) {
  const endpoint = resolveEndpoint('lake', project.target.url, () => undefined, project.folder);
  const session = await openSession(endpoint, {});
  try {
    await session.transaction(() => prepareTarget(session, ['shop'], [...MIGRATIONS, ...later]));
  } finally {
    await session.close();
  }
}

async function loadedProject() {
  const project = await createProject('create table t (id int primary key); insert into t values (7)');
  project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'id' } });
  await project.load();
  return project;
}

const version = async (project) => (await project.target.query('select max(version) from _tidemark.migrations'))[0][0];

describe('state migrations', () => {
  it('applies only the new ones, and keeps what is stored', async () => {
    const project = await loadedProject();
    await migrate(project, NEXT);
    await migrate(project, NEXT);
    assert.equal(await version(project), String(MIGRATIONS.length + 1));
    assert.deepEqual(await project.target.query('select watermark, note from _tidemark.tables'), [['7', null]]);
  });

  it('leaves the old version whole when one fails', async () => {
    const project = await loadedProject();
    await assert.rejects(migrate(project, NEXT, ['select 1 / 0']), /division by zero/);
    assert.equal(await version(project), String(MIGRATIONS.length));
    assert.equal((await project.load()).inserted, 0);
  });

  it('sets a target up once when several runs start together', async () => {
    const project = await createProject();
    await Promise.all([1, 2, 3, 4].map(() => migrate(project)));
    assert.deepEqual(await project.targetSchemas(), ['_tidemark', 'shop']);
  });
});
