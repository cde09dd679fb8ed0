import assert from 'node:assert/strict';
import { changes, onlyObject, type Project } from '../../support/project';
import { callTask, createStaging, replicate, rowsOf, stagingTable, waiting } from '../../support/replication';

const HISTORY = `insert into sap.t values (1, 1, 'I', 'a'), (1, 2, 'U', 'b'), (2, 1, 'I', 'c'), (2, 2, 'D', null), (null, 1, 'I', 'n')`;
const LIVE = [
  ['1', 'b'],
  [null, 'n'],
];

const merge = async (project: Project, ...args: string[]) => onlyObject(await project.json('merge', ...args));

async function refusal(project: Project) {
  const result = await project.run('merge');
  assert.equal(result.code, 1, result.stdout + result.stderr);
  return result.stdout + result.stderr;
}

async function merged(settings = {}) {
  const project = await createStaging(stagingTable('t') + HISTORY);
  replicate(project, { t: {} }, settings);
  await merge(project);
  return project;
}

describe('deploying a replication', () => {
  it('merges what was in staging, and counts and stores its rejects', async () => {
    const project = await createStaging(`${stagingTable('t')} ${HISTORY}, (3, 1, 'X', 'x'), (4, null, 'I', 'y')`);
    replicate(project, { t: {} }, { rejectionThreshold: 2 });
    const report = await merge(project);
    assert.deepEqual([report.read, report.rejected, changes(report)], [7, 2, { inserted: 2, deleted: 1 }]);
    assert.deepEqual(await rowsOf(project, 't_merge', 'id, v, _deleted'), [
      ['1', 'b', 'f'],
      ['2', 'c', 't'],
      [null, 'n', 'f'],
    ]);
    assert.deepEqual(
      (await project.json('rejects', 'sap.t')).rejects.map(({ field }) => field),
      ['op', 'ts'],
    );
    assert.equal((await merge(project)).read, 0);
  });

  it('shows a dry run and leaves nothing of it', async () => {
    const project = await createStaging(stagingTable('t') + HISTORY);
    replicate(project, { t: {} }, { schemas: { table: 'current' } });
    const report = await merge(project, '--dry-run');
    assert.deepEqual(changes(report), { inserted: 2, deleted: 1 });
    assert.match(report.statements?.join('\n') ?? '', /merge into "current"."t_merge"/);
    assert.deepEqual(await project.targetSchemas(), ['sap']);
    assert.equal(await project.target.value('select count(*) from pg_trigger'), '0');
  });

  it("leaves somebody else's table alone", async () => {
    const project = await createStaging(`${stagingTable('t')} create view sap.t_view as select 1 as mine`);
    replicate(project, { t: {} });
    assert.match(await refusal(project), /sap\.t_view/);
    assert.deepEqual(await rowsOf(project, 't_view', 'mine'), [['1']]);
  });

  it('follows columns that are added, renamed, widened and dropped', async () => {
    const project = await merged();
    await project.target.query(`alter table sap.t add w text default 'old'; alter table sap.t rename v to label;
      insert into sap.t values (5, 1, 'I', 'e', 'called')`);
    await callTask(project, 't');
    await project.target.query(
      `alter table sap.t alter id type bigint; insert into sap.t values (5000000000, 1, 'I', 'f', 'new')`,
    );
    await assert.rejects(callTask(project, 't'), /changed its type/);
    await merge(project);
    const expected = [
      ['1', 'b', 'old'],
      ['5', 'e', 'called'],
      ['5000000000', 'f', 'new'],
      [null, 'n', 'old'],
    ];
    assert.deepEqual(await rowsOf(project, 't_view', 'id, label, w'), expected);
    await project.target.query(`alter table sap.t drop label; insert into sap.t values (6, 1, 'I', 'g')`);
    assert.match((await merge(project)).warnings.join(), /"label" is gone/);
    assert.deepEqual(await project.target.query('select label, w from sap.t_merge where id = 6'), [[null, 'g']]);
  });

  it('moves its objects with the records that wait', async () => {
    const project = await merged();
    await project.target.query(`insert into sap.t values (7, 1, 'I', 'w')`);
    replicate(
      project,
      { t: {} },
      { suffixes: { table: '_now', task: '_go' }, schemas: { view: 'current' }, showSoftDeletes: true },
    );
    assert.equal((await merge(project)).read, 1);
    assert.equal(await project.target.value('select count(*) from current.t_view'), '4');
    assert.equal((await rowsOf(project, 't_now')).length, 4);
    assert.equal(
      await project.target.value(`select to_regclass('sap.t_merge') is null and to_regproc('sap.t_task') is null`),
      't',
    );
  });

  it('changes the delete type both ways, and keeps who may read the view', async () => {
    const project = await merged();
    await project.target.query('grant select on sap.t_view to public');
    replicate(project, { t: {} }, { deleteType: 'hard' });
    await merge(project, '--yes');
    assert.deepEqual(await rowsOf(project, 't_merge'), LIVE);
    assert.equal(await project.target.value(`select has_table_privilege('public', 'sap.t_view', 'select')`), 't');
    replicate(project, { t: {} });
    await merge(project);
    assert.deepEqual(await project.target.query('select id, v from sap.t_merge where _deleted'), [['2', 'c']]);
  });

  it('merges again for a new key, unless staging has lost records', async () => {
    const project = await merged();
    replicate(project, { t: { candidateKey: ['id', 'v'] } });
    await merge(project);
    assert.deepEqual(await rowsOf(project, 't_view'), [
      ['1', 'a'],
      ['1', 'b'],
      ['2', 'c'],
      [null, 'n'],
    ]);
    await project.target.query(`delete from sap.t where v = 'b'; insert into sap.t values (8, 1, 'I', 'w')`);
    replicate(project, { t: {} });
    assert.match(await refusal(project), /Set "candidateKey" back/);
    assert.equal(await waiting(project, 't'), 1);
  });

  it('reactivates from the backup, and still knows the deleted keys', async () => {
    const project = await merged({ deleteType: 'hard' });
    replicate(project, { t: { enabled: false } }, { deleteType: 'hard' });
    await merge(project);
    await project.target.query(`truncate sap.t; insert into sap.t values (2, 1, 'U', 'late')`);
    replicate(project, { t: {} }, { deleteType: 'hard' });
    assert.equal((await merge(project)).read, 1);
    assert.deepEqual(await rowsOf(project, 't_merge'), LIVE);
  });

  it("merges with a warehouse's role and settings, and only in the target's database", async () => {
    const project = await merged();
    const role = `merger_${process.pid}`;
    await project.target.query(`create role ${role};
      create function sap.note() returns trigger language plpgsql
        as $$ begin new.v := current_user || ' ' || current_setting('work_mem'); return new; end $$;
      create trigger note before insert on sap.t_merge for each row execute function sap.note();
      insert into sap.t values (9, 1, 'I', ''), (9, 1, '?', ''), (1, 9, 'D', ''), (8, 1, 'I', 'x'), (8, 2, 'U', '__debezium_unavailable_value')`);
    project.write(
      'more.catalog.yaml',
      `connections: { other: "\${OTHER_URL}" }
warehouses: { heavy: { settings: { work_mem: 77MB }, role: ${role}, connection: other } }`,
    );
    replicate(project, { t: {} }, { warehouse: 'heavy', rejectionThreshold: 1 });
    project.env.OTHER_URL = project.server.admin.url;
    assert.match(await refusal(project), /another database/);
    project.env.OTHER_URL = project.target.url;
    await merge(project);
    assert.equal(await project.target.value('select v from sap.t_merge where id = 9'), `${role} 77MB`);
  });
});
