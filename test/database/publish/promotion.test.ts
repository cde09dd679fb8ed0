import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { disconnected, Gate, GATE_FUNCTION } from '../../support/gate';
import { createProject, type Project, type Settings } from '../../support/project';
import { until } from '../../support/until';

const FILE = 'id,v\n1,a\n2,b\n';
const THERE_AND_BACK = ['addressed > managed', 'managed > addressed'];
const COPIES = `select relname from pg_class where relname = 't' or relname like 'tidemark_promoted%'`;

async function projectAt(level: string, top: Settings = {}, object: Settings = {}) {
  const project = await createProject(`create table t (id int primary key, v text, secret text);
    insert into t values (2, 'b', 'x'), (1, 'a', 'y')`);
  const settings = { levels: { lockToManaged: false, sampleProbability: 1 } };
  project.catalog({ t: { level, fields: { secret: false }, ...object } }, {}, { settings, ...top });
  await project.target.query(GATE_FUNCTION);
  return project;
}

const publish = (project: Project, ...args: string[]) => project.start('publish', 'shop.t', '--to', 'out.csv', ...args);
const written = (project: Project) => readFileSync(join(project.folder, 'out.csv'), 'utf8');
const drafts = (project: Project) => project.files().filter((name) => name.startsWith('.tidemark-draft'));

/** The moves that publishing made, oldest first. */
async function moves(project: Project) {
  const { entries } = await project.json('audit');
  const temporary = entries.filter(({ reason }) => /temporary|put back/.test(reason ?? ''));
  return temporary.map(({ from, to }) => `${from} > ${to}`).reverse();
}

async function assertNothingKept(project: Project) {
  await disconnected(project.target);
  assert.deepEqual(await project.target.query(COPIES), []);
  for (const table of ['tables', 'rejects', 'profiles', 'samples']) {
    assert.deepEqual(await project.target.query(`select * from _tidemark.${table}`), [], table);
  }
  assert.deepEqual(await project.target.query('select * from _tidemark_control.promotions'), []);
}

function keptFigures(project: Project) {
  return Promise.all(['profiles', 'samples'].map((table) => project.target.query(`select * from _tidemark.${table}`)));
}

async function heldAtGate(project: Project) {
  const gate = await Gate.close(project.target);
  const running = publish(project, '--where', 'public.gate()');
  await gate.reached();
  return { gate, running };
}

describe('publishing an object that the target has no rows of', () => {
  it('writes an addressed object, audits both moves and keeps nothing', async () => {
    const project = await projectAt('addressed');
    const report = await project.json('publish', 'shop.t', '--to', 'out.csv');
    assert.deepEqual([report.rows, written(project)], [2, FILE]);
    assert.deepEqual(await moves(project), THERE_AND_BACK);
    await assertNothingKept(project);
  });

  it("applies the object's filter, types and merge strategy", async () => {
    const object = { mergeStrategy: 'append', where: 'id > 1', fields: { secret: false, id: { type: 'text' } } };
    const project = await projectAt('addressed', {}, object);
    await project.json('publish', 'shop.t', '--to', 'out.jsonl');
    assert.equal(readFileSync(join(project.folder, 'out.jsonl'), 'utf8'), '{"id":"2","v":"b"}\n');
  });

  it("leaves a registered object's profile and sample as they were", async () => {
    const project = await projectAt('registered');
    await project.load();
    const before = await keptFigures(project);
    assert.deepEqual(
      before.map((rows) => rows.length),
      [1, 2],
    );
    await project.source.query(`insert into t values (3, 'c', 'z')`);
    await project.json('publish', 'shop.t', '--to', 'out.csv');
    assert.equal(written(project), `${FILE}3,c\n`);
    assert.deepEqual(await keptFigures(project), before);
    assert.deepEqual(await moves(project), ['registered > managed', 'managed > registered']);
  });

  it('puts it back after a failure', async () => {
    const project = await projectAt('addressed');
    assert.match((await publish(project, '--where', '1 / (id - 2) < 5').done).stderr, /division by zero/);
    assert.deepEqual(await moves(project), THERE_AND_BACK);
    await assertNothingKept(project);
  });

  it('puts it back after Ctrl-C', async () => {
    const project = await projectAt('addressed');
    const { gate, running } = await heldAtGate(project);
    running.kill('SIGINT');
    assert.equal((await running.done).code, 1);
    await gate.open();
    assert.deepEqual(project.files(), ['main.catalog.yaml']);
    assert.equal((await project.json('runs')).runs[0]?.status, 'aborted');
    assert.deepEqual(await moves(project), THERE_AND_BACK);
    await assertNothingKept(project);
  });

  it('keeps no rows after SIGKILL, and the next commands close the audit and clear the draft', async () => {
    const project = await projectAt('addressed');
    const { gate, running } = await heldAtGate(project);
    running.kill('SIGKILL');
    await running.done;
    await disconnected(project.target);
    assert.deepEqual(await project.target.query(COPIES), []);
    assert.ok(!project.files().includes('out.csv'));
    assert.equal(drafts(project).length, 1);
    await gate.open();
    assert.deepEqual(await moves(project), THERE_AND_BACK);
    await assertNothingKept(project);
    await project.json('publish', 'shop.t', '--to', 'out.csv');
    assert.deepEqual([written(project), drafts(project)], [FILE, []]);
  });

  it('does not undo a promotion whose process is alive, nor remove its draft', async () => {
    const project = await projectAt('addressed');
    const { gate, running } = await heldAtGate(project);
    assert.deepEqual(await moves(project), ['addressed > managed']);
    await project.json('publish', 'shop.t', '--to', 'other.csv');
    await gate.open();
    assert.equal((await running.done).code, 0);
    assert.equal(written(project), FILE);
  });

  it("holds a real promotion off while it lives, and keeps that one's table afterwards", async () => {
    const project = await projectAt('addressed');
    const { gate, running } = await heldAtGate(project);
    assert.equal((await project.run('level', 'shop.t', 'managed')).code, 1);
    running.kill('SIGKILL');
    await running.done;
    await disconnected(project.target);
    await gate.open();
    await project.json('level', 'shop.t', 'managed');
    assert.deepEqual(await moves(project), THERE_AND_BACK);
    assert.deepEqual(await project.rows(), [
      ['1', 'a'],
      ['2', 'b'],
    ]);
  });

  for (const signal of ['SIGKILL', 'SIGINT'] as const) {
    it(`leaves an embedded target with no rows after ${signal} and the next command`, async () => {
      const project = await projectAt('addressed', { connections: { shop: '${SHOP_URL}', lake: 'embedded:lake' } });
      const running = publish(
        project,
        '--where',
        '(select count(*) from generate_series(1, 100000) a, generate_series(1, 100000) b) > 0',
      );
      await until('the header', () =>
        drafts(project).some((name) => readFileSync(join(project.folder, name)).length > 0),
      );
      running.kill(signal);
      await running.done;
      assert.deepEqual(await moves(project), THERE_AND_BACK);
      assert.deepEqual((await project.json('query', '--connection', 'lake', COPIES)).rows, []);
      await project.json('publish', 'shop.t', '--to', 'out.csv');
      assert.deepEqual([written(project), drafts(project)], [FILE, []]);
    });
  }
});
