import assert from 'node:assert/strict';
import { changes, objectNamed, onlyObject, type Project } from '../../support/project';
import { callTask, createStaging, failedMerge, replicate, rowsOf, stagingTable } from '../../support/replication';

const MARKER = '__debezium_unavailable_value';

const merge = async (project: Project, ...args: string[]) => onlyObject(await project.json('merge', ...args));
const stage = (project: Project, values: string) => project.target.query(`insert into sap.t values ${values}`);
const values = async (project: Project, relation = 't_merge') =>
  (await project.target.query(`select v from sap.${relation} order by id`)).flat();
const listed = async (project: Project) => (await project.json('rejects', 'sap.t')).rejects.map((it) => it.position);

describe('records that a merge rejects', () => {
  it('fail the run, which merges the others, and leave the list once they are merged', async () => {
    const project = await createStaging(stagingTable('t'));
    await stage(
      project,
      `(1, 1, 'I', 'good'), (2, 1, 'r', 'odd'), (3, null, 'I', 'undated'), (1, 1, 'r', '} {"later')`,
    );
    await stage(project, `(4, 1, 'r', 'earlier'), (4, 1, 'U', 'tied')`);
    replicate(project, { t: {} }, { rejectionThreshold: 3 });
    for (const args of [['--dry-run'], []]) {
      const { error, inserted, rejected } = await failedMerge(project, ...args);
      assert.match(error, /4 records were rejected.*flag 'r'.*rejectionThreshold \(3\)/);
      assert.deepEqual([inserted, rejected], [2, 4]);
    }
    assert.deepEqual(await values(project), ['good', 'tied']);
    assert.equal((await project.json('runs')).runs[0]?.status, 'failed');

    await project.target.query('alter table sap.t add extra text; alter table sap.t rename op to flag');
    replicate(project, { t: {} }, { changeField: 'flag', insertFlag: 'I,r' });
    const partly = await failedMerge(project);
    assert.match(partly.error, /1 that an earlier one rejected/);
    assert.deepEqual(changes(partly), { inserted: 1, updated: 1 });
    assert.deepEqual(await values(project), ['} {"later', 'odd', 'tied']);
    assert.deepEqual(await listed(project), ['(id) = (3)']);

    replicate(project, { t: {} }, { changeField: 'flag', insertFlag: 'I,r', timestampField: 'id' });
    assert.equal((await merge(project)).inserted, 4);
    assert.deepEqual(await listed(project), []);
  });

  it('fail a merge of nothing else by default, and the last merge of a deactivation', async () => {
    const project = await createStaging(`${stagingTable('t')} insert into sap.t values (1, 1, 'c', 'a')`);
    replicate(project, { t: {} });
    assert.match((await failedMerge(project)).error, /flag 'c'/);
    await stage(project, `(1, 1, 'u', 'a')`);
    replicate(project, { t: { enabled: false } });
    assert.match((await failedMerge(project)).error, /flag 'u'/);
  });
});

describe('records that tie', () => {
  const TIES = `(1, 5, 'U', 'pending'), (1, 5, 'U', 'paid'), (2, 5, 'D', null), (2, 5, 'I', 'back'),
    (3, 5, 'I', 'gone'), (3, 5, 'D', null), (4, 5, 'I', 'twice'), (4, 5, 'I', 'twice')`;
  const CURRENT = ['paid', 'back', 'twice'];

  it('go to the later one, stored before the stream or written after it, and are counted', async () => {
    const project = await createStaging(`${stagingTable('stored')} ${stagingTable('written')} ${stagingTable('same')}
      ${stagingTable('parts', 'partition by hash (id)')}
      create table sap.p0 partition of sap.parts for values with (modulus 2, remainder 0);
      create table sap.p1 partition of sap.parts for values with (modulus 2, remainder 1);
      insert into sap.stored values ${TIES}; insert into sap.parts values ${TIES}; insert into sap.same values ${TIES}`);
    replicate(project, { stored: {}, written: { deleteType: 'hard' }, parts: {}, same: { sequenceField: 'id' } });
    const first = await project.json('merge');
    await project.target.query(`insert into sap.written values ${TIES}`);
    assert.deepEqual(await values(project, 'written_view'), CURRENT);
    const second = await project.json('merge');
    for (const name of ['stored', 'parts', 'same', 'written']) {
      assert.match(objectNamed(name === 'written' ? second : first, name).warnings.join(), /^3 ties/);
      assert.deepEqual(await values(project, `${name}_view`), CURRENT);
    }
  });

  it('keep their winner when staging, whose space was used again, is merged again', async () => {
    const project = await createStaging(`${stagingTable('t')} insert into sap.t values (9, 1, 'I', 'old')`);
    replicate(project, { t: {} });
    await stage(project, `(1, 5, 'U', 'pending')`);
    await merge(project);
    await project.target.query('delete from sap.t where id = 9');
    await project.target.query('vacuum (index_cleanup on) sap.t');
    await stage(project, `(1, 5, 'U', 'paid')`);
    assert.deepEqual((await project.target.query('select v from sap.t')).flat(), ['paid', 'pending']);
    assert.match((await merge(project)).warnings.join(), /^1 tie/);
    await stage(project, `(2, 5, 'D', null)`);
    await callTask(project, 't');
    await project.target.query('alter table sap.t disable trigger all');
    await stage(project, `(2, 5, 'I', 'missed')`);
    await merge(project);
    assert.deepEqual(await values(project, 't_view'), ['paid', 'missed', 'old']);
  });
});

describe('the marker of an unchanged value', () => {
  it('leaves the earlier value in every type that can carry it', async () => {
    const project = await createStaging(`create table sap.t (id integer, ts integer, op text, n integer, v text,
      code varchar(40) collate "C", raw bytea, doc json, docb jsonb, list text[], encoded text, counts bigint[], ids uuid[])`);
    replicate(project, { t: {} });
    await stage(project, `(1, 1, 'I', 1, 'a', 'b', 'c', '{"d": 1}', '[5]', '{f,g}', 'h', '{1}', '{}')`);
    await merge(project);
    const columns = 'v, code, raw, doc::text, docb, list, encoded, counts, ids';
    const earlier = await rowsOf(project, 't_merge', columns);
    await stage(
      project,
      `(1, 2, 'U', 2, '${MARKER}', '${MARKER}', '${MARKER}', '"${MARKER}"', '"${MARKER}"', '{${MARKER}}', '${btoa(MARKER)}',
        '{${[...Buffer.from(MARKER)]}}', '{b68a35a7-17ad-35b3-af2a-ae46edb4545a}')`,
    );
    assert.deepEqual(await rowsOf(project, 't_view', columns), earlier);
    const report = await merge(project);
    assert.deepEqual([changes(report), report.warnings], [{ updated: 1 }, []]);
    assert.deepEqual(await rowsOf(project, 't_merge', columns), earlier);
    assert.deepEqual(await rowsOf(project, 't_merge', 'n'), [['2']]);
  });

  it('is NULL until an earlier record comes, and survives new columns and a rebuild', async () => {
    const project = await createStaging(`${stagingTable('t')} insert into sap.t values (1, 5, 'U', '${MARKER}')`);
    replicate(project, { t: {} });
    assert.match((await merge(project)).warnings.join(), /1 row has NULL/);
    await stage(project, `(1, 1, 'I', 'late')`);
    assert.deepEqual(changes(await merge(project)), { updated: 1 });
    await project.target.query(`alter table sap.t add lsn integer default 7`);
    for (const settings of [{}, { sequenceField: 'lsn' }]) {
      replicate(project, { t: {} }, settings);
      await merge(project);
      assert.deepEqual(await rowsOf(project, 't_merge', 'ts, v, lsn'), [['5', 'late', '7']]);
    }
  });

  it('is taken out of merged rows once unchangedValue names it', async () => {
    const project = await createStaging(
      `${stagingTable('t')} insert into sap.t values (1, 1, 'I', 'a'), (1, 2, 'U', '<same>')`,
    );
    replicate(project, { t: {} });
    await merge(project);
    replicate(project, { t: {} }, { unchangedValue: '<same>' });
    await merge(project);
    assert.deepEqual(await values(project), ['a']);
  });
});
