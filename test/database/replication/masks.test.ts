import assert from 'node:assert/strict';
import { createProject, type Project, type Settings } from '../../support/project';
import { dumpOf, SECRET, valuesOf } from '../workspace/subset-fixture';

/** A row, a partial record of it, a deleted key, and a record that is rejected. */
const LOG = `create table log (id int, ts int, op text, v text); insert into log values (7770001, 1, 'I', 'REAL 1'),
  (7770001, 2, 'U', '__debezium_unavailable_value'), (7770002, 3, 'I', 'REAL 2'), (7770002, 4, 'D', null), (7770003, 5, '?', 'REAL 3')`;
const MASKED = { id: { mask: 'permute' }, v: { mask: 'hash' } };
const REAL = /REAL|777000\d/;

function catalogOf(project: Project, fields: Settings, table: Settings = {}): void {
  project.env.MASK_SECRET ??= SECRET;
  const tables = { log: { candidateKey: ['id'], ...table } };
  const replications = { shop: { timestampField: 'ts', changeField: 'op', rejectionThreshold: 9, tables } };
  const log = { mergeStrategy: 'append', watermark: 'ts', fields };
  project.catalog({ log }, {}, { settings: { maskSecret: '${MASK_SECRET}' }, replications });
}

async function merged(): Promise<Project> {
  const project = await createProject(LOG);
  catalogOf(project, {});
  await project.load();
  await project.json('merge');
  return project;
}

async function assertMaskedAnew(project: Project): Promise<void> {
  assert.match(await project.loadError(), /mask of "\w+".*the merged rows and backups of shop.log.*--yes/);
  await project.load('--yes');
  assert.doesNotMatch(dumpOf(project), REAL);
  await project.json('merge');
  assert.doesNotMatch(dumpOf(project), REAL);
  assert.equal(await valuesOf(project, 'shop.log_merge', 'ts'), '2 3');
  assert.equal(await project.target.value('select count(*) from shop.log_merge join shop.log using (id, ts)'), '2');
}

describe('a replication of a loaded table that gets masks', () => {
  it('keeps no real value, merged or waiting, and none of another secret', async () => {
    const project = await merged();
    await project.source.query(`insert into log values (7770001, 6, 'U', 'REAL 4')`);
    await project.load();
    await project.source.query('delete from log where ts = 6');
    catalogOf(project, MASKED);
    await project.load('--dry-run');
    assert.match(await valuesOf(project, 'shop.log_merge', 'v'), REAL);
    await assertMaskedAnew(project);
    await project.load();
    project.env.MASK_SECRET = 'another secret, as long';
    await assertMaskedAnew(project);
  });

  it('keeps none in the backup of a deactivated table', async () => {
    const project = await merged();
    catalogOf(project, {}, { enabled: false });
    await project.json('merge');
    catalogOf(project, MASKED);
    await assertMaskedAnew(project);
  });

  it('keeps none after staging was dropped', async () => {
    const project = await merged();
    await project.target.query('drop table shop.log');
    catalogOf(project, MASKED);
    await assertMaskedAnew(project);
  });

  it('keeps none in a column that staging has lost', async () => {
    const project = await merged();
    await project.target.query('alter table shop.log drop v');
    catalogOf(project, { v: MASKED.v });
    await project.load('--yes');
    assert.doesNotMatch(dumpOf(project), /REAL/);
  });

  it('gets back the records that clean-up has removed', async () => {
    const project = await merged();
    await project.target.query(`insert into _tidemark.cleaned_rows (target_schema, target_table, hash, identity)
        select 'shop', 'log', _rowhash, jsonb_build_object('id', id::text, 'ts', ts::text, 'op', op) from shop.log;
      delete from shop.log; update _tidemark.replicas set cleaned = true`);
    catalogOf(project, MASKED);
    await assertMaskedAnew(project);
  });
});
