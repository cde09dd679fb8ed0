import assert from 'node:assert/strict';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { Gate, GATE_FUNCTION } from '../../support/gate';
import { changes, createProject, onlyObject, type Project } from '../../support/project';
import { createStaging, replicate, rowsOf, stagingTable } from '../../support/replication';
import { until } from '../../support/until';
import { atCommit, closeProxies, succeeded, throughProxy } from './fixture';

const SOURCE = `create table t (id int, v text); insert into t values (1, 'a'), (2, 'b'), (3, 'c')`;
const count = (project: Project, table: string) => project.target.value(`select count(*) from ${table}`);

async function plainProject(workspace: Record<string, unknown> = {}): Promise<Project> {
  const project = await createProject(SOURCE, { sourceIsWritten: workspace.connection === 'shop' });
  const qa = { schemas: { qa: { shop: ['t'] } }, writeMode: 'append', ...workspace };
  project.catalog({ t: {} }, {}, { workspaces: { qa } });
  return project;
}

/** Makes inserts into the table fail with `code`, that many times. A sequence counts them, as no rollback undoes it. */
function failing(project: Project, table: string, code: string, times: number): Promise<unknown> {
  return project.target.query(`create sequence public.tries;
    create function public.fail() returns trigger language plpgsql as $$ begin
      if nextval('public.tries') <= ${times} then raise 'as arranged' using errcode = '${code}'; end if;
      return null; end $$;
    create trigger fail before insert on ${table} execute function public.fail()`);
}

describe('a connection that ends during COMMIT', () => {
  afterEach(closeProxies);

  for (const [fault, delivered] of [
    ['cut', true],
    ['cut', false],
    ['stall', true],
    ['stall', false],
  ] as const) {
    const how = `${fault}, ${delivered ? 'after' : 'before'} the server has it`;
    const notice = delivered ? /had gone through/ : /trying again/;
    const strike = async (project: Project, after: RegExp) =>
      void atCommit(await throughProxy(project, 'LAKE_URL'), { after, delivered }, (link) => link[fault]());

    it(`leaves a load's true counts: ${how}`, async () => {
      const project = await plainProject();
      await strike(project, /create table "shop"/);
      const report = await succeeded(project.start('load', '--json'));
      assert.match(report.notices, notice);
      assert.deepEqual([changes(report), await count(project, 'shop.t')], [{ inserted: 3 }, '3']);
    });

    it(`does not make a population append twice: ${how}`, async () => {
      const project = await plainProject();
      await strike(project, /lo_from_bytea/);
      const report = await succeeded(project.start('populate', 'qa', '--json'));
      assert.match(report.notices, notice);
      assert.deepEqual([changes(report), await count(project, 'qa.t')], [{ inserted: 3 }, '3']);
      assert.equal(await count(project, 'pg_largeobject_metadata'), '0');
    });

    it(`leaves a merge's true counts: ${how}`, async () => {
      const project = await createStaging(stagingTable('t'));
      replicate(project, { t: {} });
      await project.json('merge');
      await project.target.query(`insert into sap.t values (1, 1, 'I', 'a'), (2, 1, 'I', 'b')`);
      await strike(project, /call "sap"/);
      const report = await succeeded(project.start('merge', '--json'));
      assert.match(report.notices, notice);
      assert.deepEqual([changes(report), await rowsOf(project, 't_merge', 'id')], [{ inserted: 2 }, [['1'], ['2']]]);
    });
  }

  it("leaves a merge's true counts when it ends just after", async () => {
    const project = await createStaging(stagingTable('t'));
    replicate(project, { t: {} });
    await project.json('merge');
    await project.target.query(`insert into sap.t values (1, 1, 'I', 'a'), (2, 1, 'I', 'b')`);
    const proxy = await throughProxy(project, 'LAKE_URL');
    void proxy.at({ seeing: /first_reject is not null/, direction: 'toServer' }, (link) => link.cut());
    const report = await succeeded(project.start('merge', '--json'));
    assert.match(report.notices, /trying again/);
    assert.deepEqual(changes(report), { inserted: 2 });
  });

  it("does not hide an earlier merge's rejects", async () => {
    const project = await createStaging(`${stagingTable('t')}; insert into sap.t values (1, 1, '?', 'a')`);
    replicate(project, { t: {} });
    assert.equal((await project.run('merge')).code, 1);
    const proxy = await throughProxy(project, 'LAKE_URL');
    void atCommit(proxy, { after: /call "sap"/, delivered: true }, (link) => link.cut());
    const result = await project.start('merge', '--json').done;
    assert.match(result.stderr, /had gone through/);
    assert.match(onlyObject(jsonOf(result)).error ?? '', /1 that an earlier one rejected is not/);
  });

  it('is looked up by a sandbox login that may only write its own schema', async () => {
    const project = await plainProject({ connection: 'shop' });
    const login = await project.server.createLogin();
    await project.source.query(`grant select on t to ${login.user}; create schema qa authorization ${login.user}`);
    project.env.SHOP_URL = project.source.url.replace(/\/\/.*@/, `//${login.user}:${login.password}@`);
    const proxy = await throughProxy(project, 'SHOP_URL');
    void atCommit(proxy, { after: /lo_from_bytea/, delivered: true }, (link) => link.cut());
    assert.match((await succeeded(project.start('populate', 'qa', '--json'))).notices, /had gone through/);
    assert.equal(await project.source.value('select count(*) from qa.t'), '3');
  });

  it('is said to be in doubt when an abort cannot look it up', async () => {
    const project = await plainProject();
    const proxy = await throughProxy(project, 'LAKE_URL');
    const running = project.start('populate', 'qa', '--json');
    await atCommit(proxy, { after: /lo_from_bytea/, delivered: true }, () => {
      proxy.refuse();
      proxy.cut();
    });
    running.kill('SIGINT');
    assert.match((await running.done).stderr, /whether that went through could not be looked up/);
  });
});

describe('a transient error', () => {
  afterEach(closeProxies);

  async function loadedOnce(): Promise<Project> {
    const project = await plainProject();
    await project.load();
    await project.source.query(`insert into t values (4, 'd')`);
    return project;
  }

  for (const code of ['40001', '40P01']) {
    it(`is retried with a notice: ${code}`, async () => {
      const project = await loadedOnce();
      await failing(project, 'shop.t', code, 2);
      const { notices } = await succeeded(project.start('load', '--json'));
      assert.deepEqual(notices.match(/attempt \d of 5/g), ['attempt 2 of 5', 'attempt 3 of 5']);
      assert.equal(await count(project, 'shop.t'), '4');
    });
  }

  for (const code of ['23505', '53100', '55P03', '57014']) {
    it(`is the only kind that is retried: ${code}`, async () => {
      const project = await loadedOnce();
      await failing(project, 'shop.t', code, 1);
      assert.match(await project.loadError(), /as arranged/);
    });
  }

  it('is not retried after an abort', async () => {
    const project = await loadedOnce();
    await failing(project, 'shop.t', '40P01', 99);
    const tries = async () => Number(await project.target.value('select last_value from tries'));
    const running = project.start('load', '--json');
    await until('the longest pause', async () => (await tries()) === 4);
    running.kill('SIGINT');
    assert.equal(onlyObject(jsonOf<RunReport>(await running.done)).status, 'aborted');
    assert.equal(await tries(), 4);
  });

  for (const command of ['extract', 'load', 'verify', 'populate qa']) {
    it(`is retried while ${command} surveys the source`, async () => {
      const project = await plainProject();
      await project.load();
      const proxy = await throughProxy(project, 'SHOP_URL');
      void proxy.at({ seeing: /repeatable read/ }, (link) => link.cut());
      assert.match((await succeeded(project.start(...command.split(' '), '--json'))).notices, /trying again/);
    });
  }

  it('is what a source is that goes down just after its survey', async () => {
    const project = await plainProject();
    const proxy = await throughProxy(project, 'SHOP_URL');
    project.env.TIDEMARK_PEER_TIMEOUT = '60s';
    void proxy.at({ seeing: /rollback/, direction: 'toServer' }, (link) => {
      proxy.refuse();
      link.cut();
    });
    const running = project.start('load', '--json');
    await Promise.race([running.printed(/trying again/), running.done]);
    proxy.resume();
    assert.match((await succeeded(running)).notices, /trying again .* could not connect/);
  });

  it('is retried while verify reads', async () => {
    const project = await plainProject();
    await project.load();
    void (await throughProxy(project, 'SHOP_URL')).at({ seeing: /to stdout/ }, (link) => link.cut());
    assert.match((await succeeded(project.start('verify', '--json'))).notices, /trying again/);
  });

  it('is retried when a population loses the loaded copies', async () => {
    const project = await plainProject({ readFrom: 'target' });
    await project.load();
    const proxy = await throughProxy(project, 'LAKE_URL');
    void proxy.at({ seeing: /to stdout/ }, () => proxy.cut());
    assert.match((await succeeded(project.start('populate', 'qa', '--json'))).notices, /trying again/);
    assert.equal(await count(project, 'qa.t'), '3');
  });

  it("does not cost a population its rejects when the run's own session is lost", async () => {
    const project = await plainProject({ rejectionThreshold: 1 });
    await project.target.query(`${GATE_FUNCTION} create schema qa;
      create table qa.t (id int check (id <> 2), v text);
      create trigger hold before insert on qa.t for each row execute function gate_trigger()`);
    const proxy = await throughProxy(project, 'LAKE_URL');
    const gate = await Gate.close(project.target);
    const running = project.start('populate', 'qa', '--json');
    await gate.reached();
    proxy.cut();
    await gate.open();
    assert.equal((await succeeded(running)).rejected, 1);
    assert.deepEqual([await count(project, 'qa.t'), await count(project, '_tidemark.rejects')], ['2', '1']);
  });

  it('is not what a wrong password is, or a server that is down from the start', async () => {
    const project = await plainProject();
    const proxy = await throughProxy(project, 'SHOP_URL');
    project.env.SHOP_URL = proxy.route(project.source.url).replace(/:\w+@/, ':wrong@');
    const refused = await project.run('load');
    proxy.refuse();
    const down = await project.run('load');
    assert.match(refused.stdout + refused.stderr, /Check the user name and the password/);
    assert.match(down.stdout + down.stderr, /could not connect/);
    assert.doesNotMatch(refused.stderr + down.stderr, /trying again/);
  });
});
