import assert from 'node:assert/strict';
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import type { FromJob, ToJob } from '../../server/src/protocol/jobs';
import type { RunReport } from '../../server/src/protocol/runs';
import { jsonOf } from '../support/cli';
import { freePort } from '../support/postgres';
import { createProject, type Project } from '../support/project';
import { until } from '../support/until';

const CLI = join(__dirname, '..', '..', 'dist', 'cli.js');
const TABLE = `create table t (id int primary key, v text); insert into t values (1, 'a'), (2, 'b'), (3, 'c=d');`;

async function projectWithTable(settings = {}): Promise<Project> {
  const project = await createProject(TABLE);
  project.catalog({ t: settings });
  return project;
}

/** A project whose load cannot finish, as its read waits for a lock that the test holds. */
async function stalledProject() {
  const project = await createProject(`${TABLE}
    create view slow as select * from t where pg_advisory_xact_lock_shared(1) is not null`);
  project.catalog({ slow: {} });
  await (await project.source.session()).query('select pg_advisory_lock(1)');
  const waiting = `select 1 from pg_stat_activity where datname = current_database() and wait_event = 'advisory'`;
  return { project, stalled: () => until('the load to wait', () => project.source.value(waiting)) };
}

describe('the command line', () => {
  describe('usage', () => {
    it('prints its version, and help that hides the job command', async () => {
      const project = await createProject();
      assert.equal((await project.run('--version')).stdout, `${version}\n`);
      const help = await project.run('--help');
      assert.equal(help.code, 0);
      assert.match(help.stdout, /^ +load /m);
      assert.doesNotMatch(help.stdout, /^ +job /m);
    });

    it('answers wrong usage with exit code 2, and one document under --json', async () => {
      const project = await projectWithTable();
      const mistakes: [string[], RegExp][] = [
        [[], /commands/],
        [['laod'], /unknown command 'laod'.*load/],
        [['load', '--ful'], /unknown option '--ful'/],
        [['load', '--jobs', '0'], /1 or more/],
        [['load', '--param', 'since'], /NAME=VALUE/],
        [['watermark', 'shop.t', '--set', '1', '--reset'], /cannot be used with/],
        [['query'], /--file/],
        [['query', 'select 1', '--file', 'a.sql'], /--file/],
        [['job'], /editor/],
        [['batch'], /that tidemark batch --help lists/],
        [['batch', 'run'], /See tidemark batch run --help/],
      ];
      for (const [args, message] of mistakes) {
        const [plain, json] = await Promise.all([project.run(...args), project.run(...args, '--json')]);
        assert.deepEqual([plain.code, plain.stdout, json.code], [2, '', 2], args.join(' '));
        assert.match(plain.stderr, message);
        assert.match(jsonOf<{ error: string }>(json).error, message);
      }
    });

    it('takes -C, --env and --json before or after the arguments', async () => {
      const project = await createProject();
      project.write('sub/a.catalog.yaml', 'connections: { lake: "${URL}" }\ntarget: lake\n');
      project.write('sub/.env.test', `URL=${project.target.url}\n`);
      const options = ['-C', 'sub', '--env', 'test', '--json'];
      const query = ['query', 'select current_database() as name'];
      for (const args of [options.concat(query), query.concat(options)]) {
        const expected = { columns: ['name'], rows: [[project.target.name]], rowCount: 1 };
        assert.deepEqual(jsonOf(await project.run(...args)), expected);
      }
    });

    it('makes a list of a repeated --param, and keeps an equals sign in a value', async () => {
      const project = await projectWithTable({ where: 'v in ($wanted)' });
      await project.load('--param', 'wanted=a', '--param', 'WANTED=c=d');
      assert.deepEqual(await project.rows('t', 'id'), [['1'], ['3']]);
    });
  });

  describe('init', () => {
    it('writes a catalog that passes check, and keeps .env files out of git', async () => {
      const project = await createProject();
      assert.deepEqual((await project.json('init', 'new folder')).files, ['main.catalog.yaml', '.gitignore']);
      assert.deepEqual(await project.json('check', '-C', 'new folder'), { diagnostics: [] });
      assert.equal(readFileSync(join(project.folder, 'new folder', '.gitignore'), 'utf8'), '.env*\n');
    });

    it('ends with a command that works from where it was run', async () => {
      const project = await createProject();
      assert.match((await project.run('init', 'new folder')).stdout, /: tidemark -C "new folder" extract\n$/);
      assert.match((await project.run('init')).stdout, /: tidemark extract\n$/);
    });

    it('leaves a .gitignore as it is, and says what it lacks', async () => {
      const project = await createProject();
      project.write('.gitignore', 'build/\n');
      assert.match((await project.run('init')).stderr, /Add \.env\*/);
      assert.equal(readFileSync(join(project.folder, '.gitignore'), 'utf8'), 'build/\n');
    });

    for (const file of ['other.catalog.yml', 'changes.sql']) {
      it(`creates nothing beside an existing ${file}`, async () => {
        const project = await createProject();
        project.write(file, '# mine\n');
        const { code, stderr } = await project.run('init', '--sample');
        assert.equal(code, 1);
        assert.ok(stderr.includes(`already holds ${file}`), stderr);
        assert.deepEqual(project.files(), [file]);
      });
    }
  });

  describe('output', () => {
    it('places a diagnostic by file, line and column, and exits with 1 on an error', async () => {
      const project = await createProject();
      project.write('a.catalog.yaml', 'version: 1\nsorces: {}\n');
      const { code, stdout } = await project.run('check');
      assert.equal(code, 1);
      assert.match(stdout, /^a\.catalog\.yaml:2:1: error: .* \[unknown-key\]\n1 error\.\n$/);
    });

    it('says that check knows no names until extract has counted the objects', async () => {
      const project = await projectWithTable();
      assert.match((await project.run('check')).stderr, /not checked for shop: .*tidemark extract/);
      assert.match((await project.run('extract')).stdout, /^shop +succeeded +1$/m);
      assert.equal((await project.run('check')).stderr, '');
    });

    it('suggests the nearest object for a misspelt selector, spelt as the selector was', async () => {
      const project = await createProject('create table orders (id int primary key)');
      project.catalog({ orders: {} });
      assert.match((await project.run('load', 'shop.ordres')).stderr, /Did you mean `shop\.orders`\?/);
      assert.match((await project.run('verify', 'shop.public.order')).stderr, /Did you mean `shop\.public\.orders`\?/);
      assert.match((await project.run('load', 'shop.invoices')).stderr, /matches no object\. Check its spelling/);
    });

    it('names the environment and target of a run, counts its rows, and lists it afterwards', async () => {
      const project = await projectWithTable();
      const { stdout } = await project.run('load');
      assert.match(stdout, new RegExp(`^Environment: default\\. Target: lake.*${project.target.name}`));
      assert.match(stdout, /^shop\.public\.t +succeeded +3 +3 +0 +0 /m);
      const runId = /^Run (\S+) succeeded/m.exec(stdout)?.[1] ?? '';
      assert.match((await project.run('runs')).stdout, new RegExp(`^${runId} +load +succeeded +default `, 'm'));
      assert.match((await project.run('runs', runId)).stdout, /^shop\.public\.t +succeeded +3 /m);
    });

    it('says once what failed all the objects, with no stack', async () => {
      const project = await createProject(`${TABLE} create table u (id int)`);
      project.catalog({ t: {}, u: {} });
      await project.json('extract');
      project.env.SHOP_URL = `postgres://reader@127.0.0.1:${await freePort()}/shop`;
      const { code, stdout, stderr } = await project.run('load');
      assert.equal(code, 1);
      assert.equal((stdout + stderr).match(/^error: /gm)?.length, 1, stdout + stderr);
      assert.doesNotMatch(stderr, /^ +at /m);
    });

    it('keeps the shape of a run when a load cannot start, and adds the stack with --debug', async () => {
      const project = await createProject();
      const result = await project.run('load', '--json', '--debug');
      const { status, objects, error } = jsonOf<RunReport>(result);
      assert.deepEqual([result.code, status, objects], [1, 'failed', []]);
      assert.match(error ?? '', /catalog/);
      assert.match(result.stderr, /^ +at /m);
    });

    it('lines up a table, wide characters included', async () => {
      const project = await projectWithTable();
      const sql = `select * from (values ('緑茶', 5), ('tea', 120), (null, null)) as t (name, grams)`;
      const lines = ['name  grams', '----  -----', '緑茶      5', 'tea     120', 'NULL   NULL', '(3 rows)', ''];
      assert.deepEqual((await project.run('query', sql)).stdout.split('\n'), lines);
    });

    it("shows a database's control characters as escapes, in rows, errors and JSON", async () => {
      const project = await projectWithTable();
      const text = `chr(27) || '[2J' || chr(155) || chr(13)`;
      for (const sql of [`select ${text}`, `select (${text})::int`]) {
        for (const format of [[], ['--json']]) {
          const { stdout, stderr } = await project.run('query', sql, ...format);
          assert.ok((stdout + stderr).includes('\\u001b[2J\\u009b'), stdout + stderr);
          assert.doesNotMatch((stdout + stderr).replaceAll('\n', ''), /\p{Cc}/u);
        }
      }
      assert.deepEqual((await project.json('query', `select ${text}`)).rows, [['\x1b[2J\x9b\r']]);
    });

    const MANY_ROWS = 'select n, md5(n::text) from generate_series(1, 50000) as n';

    it('delivers all of a large result', async () => {
      const project = await projectWithTable();
      assert.equal((await project.json('query', MANY_ROWS)).rows.length, 50000);
      assert.ok((await project.run('query', MANY_ROWS)).stdout.endsWith('(50,000 rows)\n'));
    });

    it('ends quietly when its reader leaves early', async () => {
      const project = await projectWithTable();
      const child = spawn(process.execPath, [CLI, 'query', MANY_ROWS], { cwd: project.folder, env: project.env });
      let stderr = '';
      child.stderr.on('data', (chunk) => (stderr += chunk));
      child.stdout.once('data', () => child.stdout.destroy());
      const [code] = await once(child, 'close');
      assert.deepEqual([code, stderr], [0, '']);
    });
  });

  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    it(`rolls a load back on ${signal} and reports it as aborted`, async () => {
      const { project, stalled } = await stalledProject();
      const running = project.start('load', '--json');
      await stalled();
      running.kill(signal);
      const result = await running.done;
      assert.deepEqual([result.code, jsonOf<RunReport>(result).status], [1, 'aborted']);
      assert.equal(await project.target.value(`select to_regclass('shop.slow')`), null);
    });
  }

  it('takes two signals at once for one, as `timeout` sends them', async () => {
    const { project, stalled } = await stalledProject();
    const running = project.start('load', '--json');
    await stalled();
    // Paused, the process gets both signals before it can act on the first.
    for (const signal of ['SIGSTOP', 'SIGINT', 'SIGTERM', 'SIGCONT'] as const) running.kill(signal);
    const result = await running.done;
    const { status, error, objects } = jsonOf<RunReport>(result);
    assert.deepEqual([result.code, status, error, objects[0]?.status], [1, 'aborted', null, 'aborted']);
    assert.equal(await project.target.value(`select status from _tidemark.runs`), 'aborted');
    assert.equal(await project.target.value(`select to_regclass('shop.slow')`), null);
  });

  it('stops waiting for the rollback on a later signal', async () => {
    const { project, stalled } = await stalledProject();
    const running = project.start('load', '--json');
    await stalled();
    const holder = await project.target.session();
    await holder.query('begin; lock table _tidemark.runs');
    const pressing = setInterval(() => running.kill('SIGINT'), 200);
    const result = await running.done.finally(() => clearInterval(pressing));
    await holder.close();
    assert.equal(result.code, 1);
    assert.match(jsonOf<RunReport>(result).error ?? '', /without waiting/);
  });

  describe("the editor's job process", () => {
    /** Starts a load whose connections arrive as secrets over IPC. */
    function forkLoad({ folder, env }: Project) {
      const child = fork(CLI, ['job'], { env: { HOME: folder }, execArgv: [] });
      const messages: FromJob[] = [];
      child.on('message', (message: FromJob) => messages.push(message));
      const start: ToJob = { type: 'start', kind: 'load', request: { selectors: [] }, scope: { folder, secrets: env } };
      child.send(start);
      const outcome = once(child, 'disconnect').then(() => {
        const last = messages.at(-1);
        return last?.type === 'result' ? (last.result as RunReport).status : last?.type;
      });
      return { child, messages, outcome };
    }

    it('sends events, then the result, and exits', async () => {
      const { messages, outcome } = forkLoad(await projectWithTable());
      assert.equal(await outcome, 'succeeded');
      assert.ok(messages.some((message) => message.type === 'event' && message.event.type === 'object.finished'));
    });

    it('sends a failure when the job cannot start', async () => {
      assert.equal(await forkLoad(await createProject()).outcome, 'failure');
    });

    it('aborts on cancel', async () => {
      const { project, stalled } = await stalledProject();
      const { child, outcome } = forkLoad(project);
      await stalled();
      child.send({ type: 'cancel' });
      assert.equal(await outcome, 'aborted');
    });

    it('aborts and exits when the editor goes away', async () => {
      const { project, stalled } = await stalledProject();
      const { child } = forkLoad(project);
      await stalled();
      child.disconnect();
      await once(child, 'exit');
      assert.equal((await project.json('runs')).runs[0]?.status, 'aborted');
    });
  });
});
