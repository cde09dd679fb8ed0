import assert from 'node:assert/strict';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { disconnected, Gate, GATE_FUNCTION } from '../../support/gate';
import { createProject, objectNamed, onlyObject, type Project, type Settings } from '../../support/project';

const T = `create table t (id int primary key, v text); insert into t values (1, 'a'), (2, 'b'), (3, 'c');`;

function workspace(project: Project, settings: Settings = {}, objects: Record<string, Settings> = { '*': {} }) {
  project.catalog(objects, {}, { workspaces: { qa: { schemas: { box: { shop: ['*'] } }, ...settings } } });
}

async function ids(project: Project, table = 'box.t') {
  return (await project.target.query(`select id from ${table} order by id`)).flat().join();
}

async function failed(project: Project, ...args: string[]) {
  const result = await project.run('populate', 'qa', ...args, '--json');
  assert.equal(result.code, 1, result.stdout + result.stderr);
  return jsonOf<RunReport>(result);
}

describe('populate', () => {
  it('gives a table its table filters, else the global filter, else none', async () => {
    const dated = ['student', 'employee', 'course'].map(
      (name) => `create table ${name} (id int primary key, misdate date, kept bool);
        insert into ${name} values (1, '2024-01-01', false), (2, '2024-01-01', false), (3, '2024-01-02', true);`,
    );
    const project = await createProject(dated.join('') + T);
    workspace(project, {
      globalFilter: 'kept',
      tableFilters: [
        { filter: 'misdate = $day', tables: ['student', 'employee'] },
        { filter: 'id = 1', tables: ['student'] },
      ],
    });
    const run = await project.json('populate', 'qa', '--param', 'DAY=2024-01-01');
    const tables = ['student', 'employee', 'course', 't'];
    const found = await Promise.all(tables.map((name) => ids(project, `box.${name}`)));
    assert.deepEqual(found, ['1', '1,2', '3', '1,2,3']);
    assert.equal(objectNamed(run, 'student').filter, `(misdate = '2024-01-01') and (id = 1)`);
    assert.match(objectNamed(run, 't').warnings.join(), /global filter/);
    assert.equal((await project.json('runs', run.runId)).runs[0]?.kind, 'populate');
    assert.equal(await project.target.value('select name from _tidemark.workspaces where created_at <= now()'), 'qa');
  });

  it('takes overrides as JSON', async () => {
    const project = await createProject(`create table customers (id int primary key, customer_id int);
      insert into customers values (1, 125), (2, 126), (3, 127)`);
    workspace(project, { parameters: { CUSTID: 127 }, tableFilters: [{ filter: 'id = 2', tables: ['customers'] }] });
    await project.json('populate', 'qa');
    await project.json(
      'populate',
      'qa',
      '--additional-parameters',
      '{"fetch_size":10,"batch_commit_size":1000,"rejection_threshold":"UNLIMITED","write_mode":"APPEND","dynamic_parameters":[{"key":"$CUSTID","value":"125"},{"key":"$income$","value":"30000"}]}',
      '--table-filters',
      '[{"id":1,"filter":"CUSTOMER_ID =$CUSTID","tables":["CUSTOMERS"]}]',
    );
    assert.equal(await ids(project, 'box.customers'), '1,2');
  });

  it("applies the object's own filter too, and leaves disabled fields out", async () => {
    const project = await createProject(T);
    workspace(project, { globalFilter: `v <> 'c'` }, { t: { where: 'id > 1', fields: { v: { enabled: false } } } });
    await project.json('populate', 'qa');
    assert.deepEqual(await project.target.query('select * from box.t'), [['2']]);
  });

  it("keeps a variable's value out of the reported filter", async () => {
    const project = await createProject(T);
    project.env.SECRET = 'b';
    workspace(project, { globalFilter: 'v = $v', parameters: { v: '${SECRET}' } });
    assert.equal(onlyObject(await project.json('populate', 'qa')).filter, "(v = '${SECRET}')");
    assert.equal(await ids(project), '2');
  });

  it('writes nothing when a value is missing, or in a dry run', async () => {
    const project = await createProject(T);
    workspace(project, { globalFilter: 'id < $most' });
    const missing = await project.run('populate', 'qa');
    assert.equal(missing.code, 1);
    assert.match(missing.stderr, /\$most has no value/);
    const { filter, read } = onlyObject(await project.json('populate', 'qa', '--dry-run', '--param', 'most=3'));
    assert.deepEqual({ filter, read }, { filter: `(id < '3')`, read: 2 });
    assert.deepEqual(await project.targetSchemas(), []);
  });

  it('commits up to the threshold, and past it rolls that schema back and goes on', async () => {
    const project = await createProject(`${T} create table u as table t`);
    workspace(project, { rejectionThreshold: 2, schemas: { box: { shop: ['t'] }, next: { shop: ['u'] } } });
    await project.json('populate', 'qa');
    await project.target.query(`alter table box.t add check (v <> 'bad')`);
    await project.source.query(`insert into t values (4, 'bad'), (5, 'e'), (6, 'bad')`);
    const kept = await project.json('populate', 'qa');
    assert.deepEqual([objectNamed(kept, 't').read, await ids(project)], [6, '1,2,3,5']);
    const positions = async () => (await project.json('rejects', 'shop.t')).rejects.map(({ position }) => position);
    assert.deepEqual(await positions(), ['(id) = (4)', '(id) = (6)']);

    await project.source.query(
      `insert into t values (7, 'bad'); delete from t where id = 1; delete from u where id = 1`,
    );
    const run = await failed(project);
    assert.match(objectNamed(run, 't').error ?? '', /rejectionThreshold \(2\)/);
    assert.deepEqual([await ids(project), await ids(project, 'next.u')], ['1,2,3,5', '2,3']);
    assert.equal((await positions()).length, 5);
  });

  it('shares the count between the sources that feed a table', async () => {
    const project = await createProject(T);
    const withThreshold = (rejectionThreshold: number) => {
      const source = (where: string) => ({ connection: 'shop', objects: { t: { where } } });
      const qa = { rejectionThreshold, schemas: { box: { east: ['t'], west: ['t'] } } };
      project.catalog({}, {}, { sources: { east: source('id < 3'), west: source('id >= 3') }, workspaces: { qa } });
    };
    withThreshold(1);
    await project.json('populate', 'qa', '--structure-only');
    await project.target.query(`alter table box.t add check (id = 2)`);
    assert.deepEqual(
      (await failed(project)).objects.map(({ rejected }) => rejected),
      [1, 1],
    );
    assert.equal(await ids(project), '');
    withThreshold(2);
    await project.json('populate', 'qa');
    assert.equal(await ids(project), '2');
  });

  it('finds one bad row in a million in a few statements', async () => {
    const project = await createProject(`create table t as select id from generate_series(1, 1000000) as id`);
    workspace(project, { rejectionThreshold: 1 });
    await project.json('populate', 'qa', '--structure-only');
    await project.target.query(`alter table box.t add check (id <> 123456); create sequence statements;
      create function tick() returns trigger language plpgsql as
        $$ begin perform nextval('public.statements'); return null; end $$;
      create trigger tick before insert on box.t execute function tick()`);
    const { inserted, rejected } = onlyObject(await project.json('populate', 'qa'));
    assert.deepEqual([inserted, rejected], [999999, 1]);
    assert.equal(await project.target.value('select count(distinct id) from box.t'), '999999');
    // Twenty batches, and two statements for each halving of the one that fails.
    assert.ok(Number(await project.target.value('select last_value from statements')) <= 20 + 2 * 18);
  });

  it('reads all the tables of a schema from one snapshot', async () => {
    const project = await createProject(`${GATE_FUNCTION} ${T} create view a as select 1 as id where gate()`);
    workspace(project, { schemas: { box: { shop: ['a', 't'] } } }, { a: {}, t: {} });
    const gate = await Gate.close(project.source);
    const running = project.start('populate', 'qa');
    await gate.reached();
    await project.source.query('delete from t');
    await gate.open();
    assert.equal((await running.done).code, 0);
    assert.equal(await ids(project), '1,2,3');
  });

  it('leaves a schema as it was when the process is killed', async () => {
    const project = await createProject(T);
    workspace(project, { batchCommitSize: 1 });
    await project.json('populate', 'qa');
    await project.target.query(`${GATE_FUNCTION}
      create trigger hold before insert on box.t for each row when (new.id = 13) execute function gate_trigger()`);
    await project.source.query('update t set id = id + 10');
    const gate = await Gate.close(project.target);
    const running = project.start('populate', 'qa');
    await gate.reached();
    running.kill('SIGKILL');
    await running.done;
    await gate.open();
    await disconnected(project.target);
    assert.equal(await ids(project), '1,2,3');
  });

  it('applies prescripts and hints on their side, and keeps the source read-only', async () => {
    const project = await createProject(`${T} create view s as
      select current_setting('app.script') as script, current_setting('work_mem') as memory`);
    const schemas = { box: { shop: ['s'] } };
    const hints = [{ tables: ['s'], source: { work_mem: '77MB' }, target: { work_mem: '66MB' } }];
    workspace(project, { schemas }, { s: {} });
    await project.json('populate', 'qa', '--structure-only');
    const target = `alter table s add seen text default current_setting('work_mem')`;
    workspace(project, { schemas, hints, prescripts: { source: `set app.script = 'ran'`, target } }, { s: {} });
    await project.json('populate', 'qa');
    assert.deepEqual(await project.target.query('table box.s'), [['ran', '77MB', '66MB']]);
    for (const source of ['delete from t', 'commit; begin read write; delete from t; commit']) {
      workspace(project, { schemas, prescripts: { source } }, { s: {} });
      assert.match(onlyObject(await failed(project)).error ?? '', /read-only|Remove the COMMIT/);
    }
    assert.equal(await project.source.value('select count(*) from t'), '3');
  });

  it('refuses a schema that a source reads, whatever the connection is called', async () => {
    const project = await createProject(T, { sourceIsWritten: true });
    project.env.OTHER_URL = project.source.url;
    const connections = { shop: '${SHOP_URL}', lake: '${LAKE_URL}', other: '${OTHER_URL}' };
    const qa = { connection: 'other', schemas: { public: { shop: ['t'] } } };
    project.catalog({ t: {} }, {}, { connections, workspaces: { qa } });
    const result = await project.run('populate', 'qa', '--yes');
    assert.equal(result.code, 1);
    assert.match(result.stderr, /source "shop" reads it/);
  });

  for (const lake of ['${LAKE_URL}', 'embedded:lake']) {
    it(`reads the loaded copies, and promotes what is not loaded (${lake})`, async () => {
      const project = await createProject(`${T} create table u (like t including all); insert into u table t`);
      const qa = { readFrom: 'target', globalFilter: 'id > 1', schemas: { box: { shop: ['*'] } } };
      const top = {
        connections: { shop: '${SHOP_URL}', lake },
        settings: { levels: { lockToManaged: false } },
        workspaces: { qa },
      };
      project.catalog({ t: {}, u: { level: 'addressed' } }, {}, top);
      await project.json('load');
      await project.source.query('delete from t; delete from u where id = 2');
      const counted = await project.json('populate', 'qa', '--dry-run');
      assert.deepEqual(
        counted.objects.map(({ read }) => read),
        [2, 1],
      );
      await project.json('populate', 'qa');
      const { rows } = await project.json('query', `select v from box.t union all select upper(v) from box.u`);
      assert.deepEqual(rows.flat().sort(), ['C', 'b', 'c']);
    });
  }
});
