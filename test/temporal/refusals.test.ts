import assert from 'node:assert/strict';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { statuses } from '../database/batch/fixture';
import { freePort } from '../support/postgres';
import { createCluster } from './cluster';
import { startGateway } from './gateway';

const ROOT = join(__dirname, '..', '..');
const TOP = { batches: { night: { steps: [{ load: 'shop' }, { verify: 'shop' }] } } };

async function withBatch() {
  const cluster = await createCluster('create table a (id int primary key); insert into a values (1)');
  cluster.catalog({ a: {} }, TOP);
  return { cluster, project: cluster.project };
}

describe('a worker', function () {
  this.timeout(600_000);

  it("refuses work while its catalog or environment is not the caller's, and needs no restart to take it", async () => {
    const { cluster, project } = await withBatch();
    await cluster.worker('w', { edit: (text) => text.replace('a: {}', 'a: { where: id > 1 }') });
    const refused = await cluster.report('batch', 'run', 'night');
    assert.deepEqual(statuses(refused), ['failed', 'failed', 'skipped']);
    assert.match(refused.objects[0]?.error ?? '', /its catalog differs from the caller's/);

    cpSync(join(project.folder, 'main.catalog.yaml'), join(project.folder, 'w', 'main.catalog.yaml'));
    project.write('.env.prod', '');
    const elsewhere = await cluster.report('batch', 'run', 'night', '--env', 'prod');
    assert.match(elsewhere.objects[0]?.error ?? '', /its environment differs from the caller's/);
    assert.deepEqual(await project.targetSchemas(), ['_tidemark']);
    assert.equal((await cluster.report('batch', 'run', 'night')).status, 'succeeded');
  });

  it('writes nothing to a target that is not the one of the run', async () => {
    const { cluster, project } = await withBatch();
    project.env.LAKE_URL = project.source.url;
    await cluster.worker('w');
    project.env.LAKE_URL = project.target.url;
    const run = await cluster.report('batch', 'run', 'night');
    assert.equal(run.status, 'failed');
    assert.match(run.objects[0]?.error ?? '', /its target is not the caller's/);
    assert.equal(
      await project.source.value(`select count(*) from pg_namespace where nspname in ('shop', '_tidemark')`),
      '0',
    );
  });

  it('is refused an embedded target, as are batches and schedules', async () => {
    const { cluster, project } = await withBatch();
    cluster.catalog({ a: {} }, { ...TOP, target: undefined });
    for (const args of [['worker'], ['batch', 'run', 'night'], ['schedule', '--once']]) {
      const { code, stderr } = await project.run(...args);
      assert.deepEqual([code, /cannot share an embedded database/.test(stderr)], [1, true], stderr);
    }
  });

  it('names a Temporal that is down or lacks the namespace, and leaves no run', async () => {
    const { cluster, project } = await withBatch();
    cluster.catalog({ a: {} }, TOP, { namespace: 'nowhere' });
    assert.match((await project.run('worker')).stderr, /Can't use Temporal at .*nowhere.*not found/);
    project.env.TEMPORAL_ADDRESS = `127.0.0.1:${await freePort()}`;
    for (const args of [['worker'], ['batch', 'run', 'night'], ['schedule', '--once']]) {
      const { code, stderr } = await project.run(...args);
      assert.deepEqual([code, /Can't use Temporal at 127\.0\.0\.1/.test(stderr)], [1, true], stderr);
    }
    assert.deepEqual(await project.targetSchemas(), []);
  });

  it("says what to install, and finds it in the catalog's folder", async () => {
    const { cluster, project } = await withBatch();
    const installed = join(project.folder, 'elsewhere');
    cpSync(join(ROOT, 'dist'), installed, { recursive: true, filter: (file) => !/pglite|webview|embedded/.test(file) });
    mkdirSync(join(project.folder, 'w'));
    cpSync(join(project.folder, 'main.catalog.yaml'), join(project.folder, 'w', 'main.catalog.yaml'));
    const options = { env: { ...project.env, HOME: project.folder } };
    const start = () =>
      promisify(execFile)(
        process.execPath,
        [join(installed, 'cli.js'), 'worker', '-C', join(project.folder, 'w')],
        options,
      );
    await assert.rejects(start(), /npm install @temporalio\/client @temporalio\/worker @temporalio\/workflow/);

    symlinkSync(join(ROOT, 'node_modules'), join(project.folder, 'w', 'node_modules'), 'junction');
    const worker = start();
    try {
      const run = await Promise.race([cluster.report('batch', 'run', 'night'), worker.then(() => undefined)]);
      assert.equal(run?.status, 'succeeded');
    } finally {
      worker.child.kill();
      await worker;
    }
  });

  it('connects with TLS, a client certificate and an API key, and shows the key nowhere', async () => {
    const { cluster, project } = await withBatch();
    const gateway = await startGateway(cluster.temporal.port, project.folder, 'hush-key');
    try {
      Object.assign(project.env, { TEMPORAL_ADDRESS: `127.0.0.1:${gateway.port}`, KEY: 'hush-wrong' });
      const files = { caFile: gateway.cert, certFile: gateway.cert, keyFile: gateway.key };
      cluster.catalog({ a: {} }, TOP, { apiKey: '${KEY}', serverName: 'temporal.test', ...files });
      const { stderr } = await project.run('batch', 'run', 'night');
      assert.match(stderr, /Can't use Temporal.*\*\*\* is no key/);
      assert.doesNotMatch(stderr, /hush/);

      project.env.KEY = 'hush-key';
      await cluster.worker('w');
      const run = await cluster.report('batch', 'run', 'night');
      assert.equal(run.status, 'succeeded');
      assert.doesNotMatch(JSON.stringify([run, await cluster.histories(run)]), /hush/);

      cluster.catalog({ a: {} }, TOP, { apiKey: '${KEY}', serverName: 'temporal.test', ...files, caFile: undefined });
      assert.match((await project.run('batch', 'run', 'night')).stderr, /Can't use Temporal.*self-signed certificate/);
    } finally {
      gateway.close();
    }
  });
});
