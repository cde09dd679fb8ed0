import assert from 'node:assert/strict';
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { RunReport } from '../../../server/src/protocol/runs';
import { jsonOf } from '../../support/cli';
import { disconnected, Gate, GATE_FUNCTION } from '../../support/gate';
import { createProject, type Project } from '../../support/project';
import { until } from '../../support/until';
import { runsOf, statuses, withBatches } from '../batch/fixture';

const node = (script: string, ...args: string[]) => [process.execPath, '-e', script, ...args];
const batch = async (project: Project, ...args: string[]) =>
  jsonOf<RunReport>(await project.run('batch', 'run', 'b', ...args, '--json'));

describe('a sql step', () => {
  it('binds its parameters as values, in a file too', async () => {
    const text = `x'); drop table log; -- \\`;
    const steps = [
      {
        sql: `create table log (day date, v text); insert into log values ($run_date, $v), (null, '$v')`,
        parameters: { v: text },
      },
      { sqlFile: 'sql/more.sql', parameters: { gone: ['$v', 'other'] } },
    ];
    const project = await withBatches({ b: { steps } });
    project.write(
      'sql/more.sql',
      `\uFEFFdo $body$ begin insert into log values (null, 'a;b'); end $body$;\r\ndelete from log where v in ($gone);`,
    );
    const run = await batch(project, '--date', '2030-01-31');
    assert.deepEqual(
      run.objects.map(({ name, inserted, deleted }) => [name, inserted, deleted]),
      [
        ['1. sql create table log', 2, 0],
        ['2. sql sql/more.sql', 0, 1],
      ],
    );
    assert.deepEqual(await project.target.query('select * from log order by 1'), [
      ['2030-01-31', text],
      [null, 'a;b'],
    ]);
    assert.equal(await project.target.value('select count(*) from pg_largeobject_metadata'), '0');
  });

  it("hides a variable's value in its error", async () => {
    const project = await withBatches(
      { b: { steps: [{ sql: 'select $token::int' }] } },
      { parameters: { token: '${TOKEN}' } },
    );
    project.env.TOKEN = 'sk_live_abcdef';
    assert.match((await batch(project)).objects[0]?.error ?? '', /type integer: "\*\*\*"/);
  });

  it('is one transaction, which its file cannot end', async () => {
    const project = await withBatches({ b: { steps: [{ sqlFile: 'x.sql' }] } });
    assert.match((await batch(project)).objects[0]?.error ?? '', /There is no file "x\.sql"/);
    project.write('x.sql', 'create table log ();\nselect 1 / 0');
    assert.match((await batch(project)).objects[0]?.error ?? '', /division by zero.*line 2/);
    project.write('x.sql', 'create table log ();\n\ncommit; select 1 / 0');
    assert.match((await batch(project)).objects[0]?.error ?? '', /x\.sql, line 3: The step is one transaction already/);
    assert.equal(await project.target.value(`select to_regclass('log')`), null);
  });

  it("runs on another connection, but not on a source's under any name", async () => {
    const other = await createProject();
    const connections = { shop: '${SHOP_URL}', lake: '${LAKE_URL}', alias: '${ALIAS_URL}', mart: other.target.url };
    const step = (connection: string) => ({ steps: [{ sql: 'create table made ()', connection }] });
    const project = await withBatches({ b: step('mart'), alias: step('alias'), shop: step('shop') }, { connections });
    project.env.ALIAS_URL = project.source.url.replace('127.0.0.1', 'localhost');
    assert.equal((await batch(project)).status, 'succeeded');
    assert.match((await project.run('batch', 'run', 'shop')).stderr, /source-written/);
    assert.match(
      (await project.run('batch', 'run', 'alias')).stderr,
      /leads to the database that the source "shop" reads/,
    );
    assert.deepEqual(
      [
        await other.target.value(`select to_regclass('made')`),
        await project.source.value(`select to_regclass('made')`),
      ],
      ['made', null],
    );
  });

  it('is not repeated by a restart when its process died during the commit', async () => {
    const project = await withBatches({ b: { steps: [{ sql: 'insert into log values (1)' }] } });
    await project.target.query(`${GATE_FUNCTION} create table log (n int);
      create constraint trigger gate after insert on log initially deferred for each row execute function public.gate_trigger()`);
    const gate = await Gate.close(project.target);
    const running = project.start('batch', 'run', 'b');
    await gate.reached();
    running.kill('SIGSTOP');
    await gate.open();
    await until('the commit', async () => (await project.target.value('select count(*) from log')) === '1');
    running.kill('SIGKILL');
    await disconnected(project.target);
    const run = await project.json(
      'batch',
      'restart',
      (await runsOf(project)).find(({ kind }) => kind === 'batch')?.runId ?? '',
    );
    assert.match(run.objects[0].warnings[0], /not run again/);
    assert.equal(await project.target.value('select count(*) from log'), '1');
  });

  it('runs again in a restart that loads again, as does a program', async () => {
    const steps = [{ load: 'shop.broken', continueOnError: true }, { sql: 'select 1' }, { run: node('') }];
    const project = await withBatches({ b: { steps } });
    const { runId } = await batch(project);
    await project.source.query('update divisor set n = 1');
    assert.deepEqual(statuses(await project.json('batch', 'restart', runId)), Array(4).fill('succeeded'));
  });
});

describe('a run step', () => {
  it("gets its arguments as they are, in the catalog's folder, with the run's id and date", async () => {
    const args = ['$(touch pwned); echo $HOME', '${SHOP_URL}', 'a b', '*', '$run_date'];
    const script = `const { TIDEMARK_RUN_ID: id, TIDEMARK_RUN_DATE: day, MINE } = process.env;
      console.log(JSON.stringify([process.argv.slice(1), process.cwd(), id, day, MINE]))`;
    const project = await withBatches({
      b: { steps: [{ run: node(script, ...args), env: { MINE: '${NONE:-own}' } }] },
    });
    assert.equal((await project.run('check')).code, 0);
    const run = await batch(project, '--date', '2030-01-31');
    const [stored] = await runsOf(project, run.runId);
    assert.deepEqual(JSON.parse(stored?.objects[0]?.output ?? ''), [
      [...args.slice(0, -1), '2030-01-31'],
      realpathSync(project.folder),
      run.runId,
      '2030-01-31',
      'own',
    ]);
    assert.ok(!project.files().includes('pwned'));
  });

  it('is not run by check, and fails its batch with its exit code and its output, secrets hidden', async () => {
    const script = `require('fs').writeFileSync('ran', ''); const { SHOP_URL } = process.env;
      console.log(SHOP_URL, new URL(SHOP_URL).password); console.log(require('fs').readFileSync('.env', 'utf8'));
      console.log('x'.repeat(3e6)); process.stdout.write('hun'); setTimeout(() => { console.log('ter2 at last'); process.exitCode = 3; }, 50)`;
    const project = await withBatches({ b: { steps: [{ run: node(script) }, { load: 'shop.a' }] } });
    project.write('.env', 'DBT_PASSWORD=hunter2\nOTHER=a-long-value\n');
    await project.run('check');
    assert.ok(!project.files().includes('ran'));
    const { stdout, stderr } = await project.run('batch', 'run', 'b', '--json');
    const run: RunReport = JSON.parse(stdout);
    assert.deepEqual(statuses(run), ['failed', 'failed', 'skipped']);
    assert.match(run.objects[0]?.error ?? '', /exited with code 3\. Its last line: \*\*\* at last/);
    const shown = (await project.run('runs', run.runId)).stdout;
    assert.match(shown, /DBT_PASSWORD=\*\*\*/);
    const all = [
      stdout,
      stderr,
      shown,
      await project.target.value('select json_agg(o) from _tidemark.run_objects o'),
    ].join();
    for (const secret of ['hunter2', 'a-long-value', project.source.login.password])
      assert.ok(!all.includes(secret), secret);
    assert.ok(all.length < 200_000);
  });

  it('names a program that is not there', async () => {
    const project = await withBatches({ b: { steps: [{ run: ['dbt build'] }] } });
    assert.match((await batch(project)).objects[0]?.error ?? '', /no program "dbt build".*each argument as an item/);
  });

  it('is ended by an abort, with what it has started', async () => {
    const child = `process.on('SIGTERM', () => {}); require('fs').writeFileSync('pid', String(process.pid)); setInterval(() => {}, 1000)`;
    const parent = `require('child_process').spawn(process.execPath, ['-e', process.argv[1]]); setInterval(() => {}, 1000)`;
    const project = await withBatches({ b: { steps: [{ run: node(parent, child) }] } });
    const running = project.start('batch', 'run', 'b', '--json');
    const file = join(project.folder, 'pid');
    const pid = await until('the child', () => existsSync(file) && readFileSync(file, 'utf8'));
    await project.json('abort', (await runsOf(project)).find(({ kind }) => kind === 'batch')?.runId ?? '');
    assert.deepEqual(statuses(jsonOf(await running.done)), ['aborted', 'aborted']);
    const stat = `/proc/${pid}/stat`;
    await until('the child to end', () => !existsSync(stat) || /\) Z/.test(readFileSync(stat, 'utf8')));
  });
});

describe("a step's options", () => {
  it('are those of its command', async () => {
    const workspaces = { qa: { schemas: { qa: { shop: ['a'] } } } };
    const steps = [
      { load: 'shop.a', dryRun: true },
      { populate: 'qa', structureOnly: true },
      { populate: 'qa', dryRun: true },
      { extract: 'shop', check: true },
    ];
    const project = await withBatches({ b: { steps } }, { workspaces });
    await project.json('extract');
    const run = await batch(project);
    assert.deepEqual([...statuses(run), run.objects[0]?.inserted], [...Array(5).fill('succeeded'), 2]);
    assert.deepEqual(await project.target.query(`select to_regclass('shop.a'), count(*) from qa.a`), [[null, '0']]);
    await project.load('shop.a');
    project.catalog(
      { a: { fields: { v: false } } },
      {},
      {
        batches: {
          b: {
            steps: [
              { load: 'shop', purgeDisabled: true, yes: true },
              { verify: 'shop', settled: true },
            ],
          },
        },
      },
    );
    assert.equal((await batch(project)).status, 'succeeded');
    await assert.rejects(project.rows('a'), /"v" does not exist/);
  });

  it("fill parameters into a publish's path, each as one part of a name", async () => {
    const step = (region: string) => ({
      publish: 'shop.a',
      to: 'out/$region/a_$run_date$_$$.csv',
      parameters: { region },
    });
    const project = await withBatches({ b: { steps: [{ load: 'shop.a' }, step('eu'), step('../x')] } });
    const run = await batch(project, '--date', '2030-01-31');
    assert.ok(existsSync(join(project.folder, 'out/eu/a_2030-01-31_$.csv')));
    assert.match(run.objects[2]?.error ?? '', /\$region can't stand in a path/);
    assert.match((await project.run('publish', 'shop.a', '--to', '$rundate.csv')).stderr, /\$rundate has no value/);
  });

  it("leave a failed batch's errors one to a line", async () => {
    const project = await createProject('create view a as select 1 / 0 as n; create view b as select sqrt(-1) as n');
    project.catalog({ '*': {} }, {}, { batches: { b: { steps: [{ load: 'shop' }] } } });
    const { stderr } = await project.run('batch', 'run', 'b');
    assert.deepEqual(stderr.match(/^error: 1\. load shop: shop\.public\.\w/gm)?.length, 2, stderr);
  });
});

describe('an environment with no file', () => {
  it("takes the process's variables, and none of another environment's", async () => {
    const project = await withBatches({});
    assert.equal((await project.json('load', 'shop.a', '--env', 'ci')).environment, 'ci');
    project.write('.env', `LAKE_URL=${project.env.LAKE_URL}`);
    delete project.env.LAKE_URL;
    assert.match(
      (await project.run('load', '--env', 'prdo')).stderr,
      /no environment "prdo" in a file, and the process does not set LAKE_URL/,
    );
  });
});
