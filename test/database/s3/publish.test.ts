import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../support/project';
import { KEYS, type Seaweed } from '../../support/seaweed';
import { proxied, s3Project, sharedSeaweed } from './fixture';

const SMALL = `create table t (id int primary key, v text); insert into t values (1, 'a')`;
/** Three parts. */
const LARGE = `create table t (id int primary key, v text);
  insert into t select i, repeat(md5(i::text), 3000) from generate_series(1, 400) i`;
const CSV = 'id,v\n1,a\n';

describe('publishing to S3', function () {
  this.timeout(120_000);
  let server: Seaweed;
  before(async () => void (server = await sharedSeaweed()));

  async function loaded(sql: string): Promise<Project> {
    const project = await s3Project(sql);
    project.catalog({ t: null });
    await project.load();
    return project;
  }

  async function refusal(project: Project, to: string, ...more: string[]): Promise<string> {
    const { code, stdout, stderr } = await project.run('publish', 'shop.t', '--to', to, ...more);
    assert.notEqual(code, 0);
    return stdout + stderr;
  }

  it('writes from the command line and from a batch, with parameters in the path', async () => {
    const project = await loaded(SMALL);
    const { file } = await project.json('publish', 'shop.t', '--to', 's3://exports/out/é +%.csv?region=eu-west-1');
    assert.equal(file, 's3://exports/out/é +%.csv');
    assert.equal(await server.text('out/é +%.csv'), CSV);
    const step = { publish: 'shop.t', to: 's3://exports/out/$day.csv?endpoint=${SERVER}', parameters: { day: 'mon' } };
    project.catalog({ t: null }, {}, { batches: { nightly: { steps: [step] } } });
    project.env.SERVER = server.endpoint;
    assert.equal((await project.run('batch', 'run', 'nightly')).code, 0);
    assert.equal(await server.text('out/mon.csv'), CSV);
    assert.match(
      await refusal(project, 's3://exports/$x.csv', '--param', 'x=a.csv?region=b'),
      /can't stand in an address/,
    );
  });

  it("uses the catalog's connection to the bucket, or a profile", async () => {
    const project = await loaded(SMALL);
    const { endpoint, requests } = await proxied();
    Object.assign(project.env, { AWS_SECRET_ACCESS_KEY: 'not this one' });
    const drops = `s3://exports/in?endpoint=${endpoint}&access_key_id=${KEYS.accessKeyId}&secret_access_key=\${SECRET}`;
    project.write('s3.catalog.yaml', `connections:\n  drops: ${drops}\n`);
    assert.match(await refusal(project, 's3://exports/by/connection.csv'), /SECRET is not set, and connection "drops"/);
    project.write('.env', `SECRET='${KEYS.secretAccessKey}'\n`);
    await project.json('publish', 'shop.t', '--to', 's3://exports/by/connection.csv');
    project.write(
      'credentials',
      `[work]\naws_access_key_id=${KEYS.accessKeyId}\naws_secret_access_key=${KEYS.secretAccessKey}\n`,
    );
    await project.json('publish', 'shop.t', '--to', 's3://exports/by/profile.csv?profile=work');
    assert.deepEqual(await server.keys('by/'), ['by/connection.csv', 'by/profile.csv']);
    assert.equal(requests.length, 2);
  });

  it('says what is wrong, and shows no secret', async () => {
    const project = await loaded(SMALL);
    assert.match(await refusal(project, 'gs://exports/a.csv'), /can't publish to gs:\/\//);
    assert.match(await refusal(project, 's3://exports/a/../b.csv'), /no part that is empty/);
    const written = await refusal(project, 's3://exports/a.csv?access_key_id=A&secret_access_key=hunter2');
    assert.match(written, /A secret can't be written/);
    project.env.AWS_SECRET_ACCESS_KEY = 'hunter2';
    const wrong = await refusal(project, 's3://exports/a.csv', '--debug');
    assert.match(wrong, /refused the secret key/);
    assert.doesNotMatch(written + wrong, /hunter2/);
  });

  it('sends a large file in parts, whole or not at all', async () => {
    const project = await loaded(LARGE);
    const { proxy, endpoint, requests } = await proxied();
    project.env.AWS_ENDPOINT_URL = endpoint;
    const interrupted = async (key: string, signal: NodeJS.Signals) => {
      const stalled = proxy.at({ seeing: 'partNumber=2' }, (link) => link.stall());
      const running = project.start('publish', 'shop.t', '--to', `s3://exports/${key}`);
      const link = await stalled;
      running.kill(signal);
      const result = await running.done;
      link.destroy();
      return result;
    };

    await server.put('large/old.csv', 'old');
    assert.match((await interrupted('large/old.csv', 'SIGINT')).stderr, /Stopped on request/);
    assert.deepEqual([await server.text('large/old.csv'), await server.unfinished()], ['old', []]);
    await interrupted('large/new.csv', 'SIGKILL');
    assert.deepEqual(await server.keys('large/'), ['large/old.csv']);

    requests.length = 0;
    void proxy.at({ seeing: 'partNumber=2' }, (link) => link.destroy());
    await project.json('publish', 'shop.t', '--to', 's3://exports/large/old.csv');
    assert.deepEqual(
      requests.flatMap((line) => /partNumber=(\d)/.exec(line)?.[1] ?? []),
      ['1', '2', '3'],
    );
    await project.json('publish', 'shop.t', '--to', 'local.csv');
    assert.ok((await server.text('large/old.csv')) === readFileSync(join(project.folder, 'local.csv'), 'utf8'));
  });
});
