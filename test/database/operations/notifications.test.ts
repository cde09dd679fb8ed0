import assert from 'node:assert/strict';
import { disconnected, Gate } from '../../support/gate';
import { freePort } from '../../support/postgres';
import { createProject, NO_PAUSES, type Project } from '../../support/project';
import { closeReceivers, startMailServer, startWebhook } from '../../support/receivers';
import { underWay, withBatches } from '../batch/fixture';

const TABLE = `create table t (id text primary key, v text); insert into t values ('k1', '1')`;
const hooked = (...on: string[]) => ({
  notifications: { team: { webhook: '${HOOK_URL}', ...(on.length > 0 && { on }) } },
});

async function listen(project: Project, answer?: Parameters<typeof startWebhook>[0]) {
  const hook = await startWebhook(answer);
  project.env.HOOK_URL = hook.url;
  return {
    ...hook,
    events: () =>
      hook
        .take()
        .map(({ event }) => event)
        .sort()
        .join(),
  };
}

describe('notifications', () => {
  afterEach(closeReceivers);

  it('tell of failure by default, and of recovery, success and drift on request', async () => {
    const project = await createProject(TABLE);
    const hook = await listen(project);
    const objects = { t: { checks: [{ notNull: 'v' }] } };
    project.catalog(objects, {}, hooked());
    await project.load();
    assert.equal(hook.events(), '');
    await project.source.query('update t set v = null');
    await project.failedRun('--dry-run');
    const { runId } = await project.failedRun();
    const [failed, ...others] = hook.take();
    assert.deepEqual(
      [failed.event, failed.runId, failed.kind, failed.status, others],
      ['failed', runId, 'load', 'failed', []],
    );
    assert.match(failed.objects[0].error, /The check `notNull: v` fails for 1 row\. Nothing was loaded/);
    project.catalog(objects, {}, hooked('recovered', 'succeeded', 'drift'));
    await project.source.query(`update t set v = 'x'; alter table t add w int`);
    await project.load();
    assert.equal(hook.events(), 'drift,recovered,succeeded');
    await project.load();
    assert.equal(hook.events(), 'succeeded');
    project.catalog(
      objects,
      {},
      { ...hooked('failed', 'recovered', 'drift'), batches: { b: { steps: [{ load: 'shop' }] } } },
    );
    await project.run('extract', '--check');
    assert.equal(hook.events(), 'drift');
    await project.source.query('update t set v = null');
    await project.failedRun();
    await project.source.query(`update t set v = 'y'`);
    await project.json('batch', 'run', 'b');
    assert.equal(hook.events(), 'failed,recovered');
  });

  it("hold no row's value, however a run fails or warns", async () => {
    const project =
      await createProject(`create table t (id text primary key, v text); insert into t values ('SECRET-key', E'SECRET\\nSECRET "1');
      create table dup (id text); insert into dup values ('SECRET'), ('SECRET');
      create view cast_error as select v::int from t`);
    await project.target.query(`create table mine (v text primary key); insert into mine values ('SECRET')`);
    const hook = await listen(project);
    const steps = [
      { load: ['shop.dup', 'shop.cast_error'] },
      { load: 'shop.t' },
      { sql: 'insert into mine select v from mine' },
      { sql: `do $$ begin raise exception 'bad customer %', (select v from mine); end $$` },
      { run: [process.execPath, '-e', 'console.log("SEC" + "RET"); process.exit(1)'] },
    ].map((step) => ({ ...step, continueOnError: true }));
    const settings = [
      { fields: { v: { type: 'integer' } } },
      { fields: { v: { type: 'integer' } }, rejectionThreshold: 1 },
      { table: 'u', checks: [{ condition: `v = ''` }, { unique: 'v' }] },
      { table: 'u', checks: [{ condition: `v = ''`, severity: 'warning' }] },
    ];
    for (const t of settings) {
      project.catalog(
        { t, dup: { candidateKey: ['id'] }, cast_error: {} },
        {},
        { ...hooked('failed', 'succeeded'), settings: { openLineage: '${HOOK_URL}' }, batches: { b: { steps } } },
      );
      assert.match((await project.run('load', '--json')).stdout, /SECRET/);
    }
    await project.source.query(`update t set v = 'SECRET too'`);
    assert.match((await project.run('verify', '--json')).stdout, /SECRET/);
    await project.run('batch', 'run', 'b');
    const sent = hook.requests.map(({ raw }) => raw);
    assert.equal(sent.filter((raw) => raw.includes('"event"')).length, 6, 'one for a batch, and none for its steps');
    for (const raw of sent) assert.doesNotMatch(raw, /SECRET/);
    assert.match(sent.join(), /invalid input syntax for type integer/);
  });

  it('tell of a run that cannot start', async () => {
    const project = await createProject(TABLE);
    const hook = await listen(project);
    project.catalog({ t: {} }, {}, { ...hooked(), batches: { night: { steps: [{ load: 'shop' }] } } });
    project.env.LAKE_URL = `postgres://me:hunter2@127.0.0.1:${await freePort()}/lake`;
    await project.run('batch', 'run', 'night');
    await project.run('load');
    await project.run('load', '--jobs', 'x');
    project.catalog({ t: {} }, {}, { ...hooked(), tarrget: 'x' });
    await project.run('load');
    const notices = hook.take();
    assert.deepEqual(
      notices.map(({ kind, batch, runId }) => [kind, batch, runId]),
      [
        ['batch', 'night', null],
        ['load', undefined, null],
        ['load', undefined, null],
      ],
    );
    assert.match(JSON.stringify(notices), /could not connect.*could not connect.*unknown-key/);
    assert.doesNotMatch(JSON.stringify(notices), /hunter2/);
  });

  it('go to Slack and by mail', async () => {
    const project = await createProject(`create view "<!channel>" as select 1 / 0 as n`);
    const hook = await listen(project);
    const server = await startMailServer('p@ss/w:rd');
    project.env.SMTP_PASSWORD = 'p@ss/w:rd';
    const email = {
      server: `smtp://me:\${SMTP_PASSWORD}@127.0.0.1:${server.port}`,
      from: 'tidemark@example.com',
      to: ['a@example.com', 'b@example.com'],
    };
    project.catalog(
      { '*': {} },
      {},
      { notifications: { chat: { slack: '${HOOK_URL}' }, mail: { email }, off: { webhook: '${NONE:-}' } } },
    );
    const { runId } = await project.failedRun();
    assert.match(
      hook.take()[0].text,
      /^Tidemark \(default\): load failed\nshop\.public\.&lt;!channel&gt;: .*division by zero/,
    );
    assert.deepEqual(server.mails[0].to, email.to);
    assert.match(
      server.mails[0].text,
      new RegExp(`Subject: Tidemark \\(default\\): load failed[^]*tidemark runs ${runId}`),
    );
    assert.deepEqual(
      (await project.json('notify', '--test')).notifications.map(({ status }) => status),
      ['succeeded', 'succeeded', 'skipped'],
    );
    project.env.SMTP_PASSWORD = 'wrong-password';
    const { code, stdout, stderr } = await project.run('notify', '--test', 'mail');
    assert.deepEqual(
      [code, stdout + stderr],
      [1, 'error: mail: The mail server answered 535 to AUTH. Check the login and the addresses.\n'],
    );
  });

  it('are tried again, then warned of, and never fail the run', async () => {
    const project = await createProject(TABLE);
    project.clock = NO_PAUSES;
    project.catalog({ t: {} }, {}, hooked('succeeded'));
    const load = async () => {
      const { code, stderr } = await project.run('load', '--debug');
      assert.equal(code, 0);
      assert.doesNotMatch(stderr, /t0ken/);
      return stderr.match(/warning: The notification "team" was not delivered\. (.*)/)?.[1];
    };
    const flaky = await listen(project, (count) => (count < 3 ? 500 : 200));
    assert.deepEqual([await load(), flaky.requests.length], [undefined, 3]);
    const broken = await listen(project, () => 500);
    assert.deepEqual([await load(), broken.requests.length], ['The server answered 500.', 3]);
    const moved = await listen(project, () => 302);
    assert.deepEqual([await load(), moved.requests.length], ['The server answered 302. Check the URL.', 1]);
    project.env.HOOK_URL = `http://127.0.0.1:${await freePort()}/t0ken`;
    assert.match((await load()) ?? '', /ECONNREFUSED/);
    project.env.HOOK_URL = 't0ken';
    assert.match((await load()) ?? '', /must be a URL/);
    delete project.env.HOOK_URL;
    assert.match((await load()) ?? '', /HOOK_URL is not set/);
  });

  it('are given up on when the servers hang', async () => {
    const project = await createProject(TABLE);
    await listen(project, () => undefined);
    const { port } = await startMailServer('', { hangs: true });
    const notifications = {
      team: { webhook: '${HOOK_URL}', on: 'succeeded' },
      mail: {
        email: { server: `smtp://127.0.0.1:${port}`, from: 'a@example.com', to: 'b@example.com' },
        on: 'succeeded',
      },
    };
    project.catalog({ t: {} }, {}, { notifications, settings: { openLineage: '${HOOK_URL}' } });
    const { code, stderr } = await project.start('load').done;
    assert.deepEqual([code, stderr.match(/did not answer in time/g)?.length], [0, 4], stderr);
  });

  it('tell once, from the scheduler, of a run whose process was killed', async () => {
    const project = await withBatches({ long: { steps: [{ load: 'shop.slow' }] } }, hooked('failed', 'recovered'));
    project.clock = NO_PAUSES;
    const hook = await listen(project);
    const gate = await Gate.close(project.source);
    const running = project.start('batch', 'run', 'long');
    const { parentRunId } = await underWay(project, 'load');
    await project.json('schedule', '--once');
    assert.equal(hook.events(), '');
    running.kill('SIGKILL');
    await gate.open();
    await disconnected(project.target);
    await project.json('schedule', '--once');
    await project.json('schedule', '--once');
    assert.deepEqual(
      hook.take().map(({ event, runId, error }) => [event, runId, /process ended/.test(error)]),
      [['failed', parentRunId, true]],
    );
    await project.json('batch', 'run', 'long');
    assert.equal(hook.events(), 'recovered');
  });

  it('tell of what is stale once, until it has succeeded again', async () => {
    const project = await createProject(TABLE);
    let status = 404;
    const hook = await listen(project, () => status);
    project.catalog({ t: { freshness: '1h' } }, {}, hooked('stale'));
    const look = async (hours: number) => {
      project.clock = { ...NO_PAUSES, now: () => new Date(Date.now() + hours * 3_600_000) };
      await project.json('schedule', '--once');
      return hook.take().flatMap(({ event, objects }) => objects.map(({ name, state }) => `${event} ${name} ${state}`))
        .length;
    };
    await project.load();
    assert.deepEqual([await look(0), await look(2)], [0, 1]);
    status = 200;
    assert.deepEqual([await look(2), await look(3)], [1, 0], 'one that was not delivered is not told yet');
    await project.load();
    assert.deepEqual([await look(0), await look(2)], [0, 1]);
  });
});

describe('OpenLineage', () => {
  afterEach(closeReceivers);

  it('gets a start and an end for a batch and for each step, with the tables and their columns', async () => {
    const steps = [{ load: 'shop.a' }, { load: 'shop.broken' }];
    const project = await withBatches({ night: { steps } }, { settings: { openLineage: '${LINEAGE_URL:-}' } });
    assert.equal((await project.run('load', 'shop.days')).stderr.includes('warning'), false);
    const hook = await startWebhook();
    Object.assign(project.env, { LINEAGE_URL: hook.origin, OPENLINEAGE_API_KEY: 'key' });
    await project.run('batch', 'run', 'night');
    assert.deepEqual(
      [...new Set(hook.requests.map(({ path, headers }) => `${path} ${headers.authorization}`))],
      ['/api/v1/lineage Bearer key'],
    );
    const events = hook.take();
    const byRun = new Map<string, string[]>();
    for (const { run, eventType } of events) byRun.set(run.runId, [...(byRun.get(run.runId) ?? []), eventType]);
    assert.deepEqual([...byRun.values()].map(String).sort(), ['START,COMPLETE', 'START,FAIL', 'START,FAIL']);

    // What the specification requires of an event and of each facet.
    for (const { eventTime, producer, schemaURL, run, job, outputs } of events) {
      assert.equal(new Date(eventTime).toISOString(), eventTime);
      assert.match(run.runId, /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
      const facets = [run.facets, ...outputs.flatMap((it) => [it.facets, it.outputFacets])].flatMap(Object.values);
      const uris = [producer, schemaURL, ...facets.flatMap((facet) => [facet._producer, facet._schemaURL])];
      assert.ok(uris.every((uri) => URL.canParse(uri)) && job.namespace && job.name);
    }
    const { run, inputs, outputs } = events.find(({ eventType }) => eventType === 'COMPLETE');
    assert.equal(run.facets.parent.run.runId, events.find(({ job }) => job.name === 'night').run.runId);
    const input = { namespace: `postgres://127.0.0.1:${project.source.port}`, name: `${project.source.name}.public.a` };
    assert.deepEqual([inputs, outputs[0].name], [[input], `${project.target.name}.shop.a`]);
    assert.deepEqual(outputs[0].facets.columnLineage.fields.v, { inputFields: [{ ...input, field: 'v' }] });
  });
});
