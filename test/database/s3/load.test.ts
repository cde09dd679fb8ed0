import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { changes } from '../../support/project';
import { KEYS, type Seaweed } from '../../support/seaweed';
import { rows, workbook } from '../../support/workbook';
import { proxied, s3Project, sharedSeaweed } from './fixture';

describe('loading from S3', function () {
  this.timeout(120_000);
  let server: Seaweed;
  before(async () => void (server = await sharedSeaweed()));

  it('finds files behind 1,000 other keys, and then fetches only the new one', async () => {
    for (let batch = 0; batch < 40; batch++) {
      await Promise.all(Array.from({ length: 25 }, (_, index) => server.put(`set/a_${batch}_${index}.log`, '')));
    }
    // One at a time, since seaweedfs fails some of many writes at once that have content.
    for (let id = 1; id <= 25; id++) await server.put(`set/t_${1000 + id}.csv`, `id,v\n${id},a\n`);
    const { endpoint, requests } = await proxied();
    const project = await s3Project();
    project.env.SHOP_URL = `s3://exports/set?endpoint=${endpoint}`;
    project.catalog({ t: { options: { files: 't_*.csv' }, loadStrategy: 'incremental', candidateKey: ['id'] } });
    assert.deepEqual(changes(await project.load()), { inserted: 25 });
    await server.put('set/t_3000.csv', 'id,v\n3000,b\n');
    requests.length = 0;
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    const fetched = requests.flatMap((line) => /^GET \/exports\/set\/([^?]+)/.exec(line)?.[1] ?? []);
    assert.deepEqual([...new Set(fetched)], ['t_3000.csv']);
  });

  it('loads Parquet, JSON and a workbook, with one request for each small file', async () => {
    const writer = await s3Project(`create table t (id int primary key, v text); insert into t values (1, 'parquet')`);
    writer.catalog({ t: null });
    await writer.load();
    await writer.json('publish', 'shop.t', '--to', 's3://exports/kinds/a.parquet');
    await server.put('kinds/b.json', '[{"id":2,"v":"json"}]');
    await server.put('kinds/c.xlsx', workbook({ sheets: { S: rows(['id', 'v'], [3, 'xlsx']) } }));
    await server.put('kinds/d.csv', 'id,v\n4,csv\n');
    const { endpoint, requests } = await proxied();
    const project = await s3Project();
    project.env.SHOP_URL = `s3://exports/kinds?endpoint=${endpoint}`;
    project.catalog({ t: { options: { files: '*' } } });
    await project.load();
    assert.equal((await project.rows()).join(' '), '1,parquet 2,json 3,xlsx 4,csv');
    assert.equal(requests.filter((line) => /^GET \/exports\/kinds\/\w/.test(line)).length, 4);
  });

  it('takes odd names, subfolders and packed files', async () => {
    const names = ['a b', 'a+b', 'a%20b', '日本語', 'a..b', 'day=1/x'];
    for (const [id, name] of names.entries()) await server.put(`odd/${name}.csv`, `id,v\n${id},${name}\n`);
    await server.put('odd/packed.csv.gz', gzipSync('id,v\n6,packed\n'));
    await server.put('odd/marker.csv/', '');
    const project = await s3Project();
    project.env.SHOP_URL = 's3://exports/odd/';
    project.catalog({ t: { options: { files: '**/*.csv*' } } });
    await project.json('extract');
    await project.load();
    assert.deepEqual(
      (await project.rows()).map(([, v]) => v),
      [...names, 'packed'],
    );
    await project.json('verify');
  });

  it('keeps the table when a file is replaced during the load, or the bucket is out of reach', async () => {
    await server.put('live/t.csv', 'id,v\n1,a\n');
    const { proxy, endpoint } = await proxied();
    const project = await s3Project();
    project.env.SHOP_URL = `s3://exports/live?endpoint=${endpoint}`;
    project.catalog({ t: null });
    await project.load();
    const failure = async (): Promise<string> => {
      const { code, stdout, stderr } = await project.run('load');
      assert.equal(code, 1);
      assert.ok(![KEYS.secretAccessKey, 'hunter2'].some((secret) => (stdout + stderr).includes(secret)));
      return stdout + stderr;
    };

    await server.put('live/t.csv', 'id,v\n1,b\n');
    void proxy.at({ seeing: 'GET /exports/live/t.csv' }, (link) => {
      link.stall();
      void server.put('live/t.csv', 'id,v\n1,c\n').then(() => link.resume());
    });
    assert.match(await failure(), /t\.csv changed while it was being read/);
    project.env.AWS_SECRET_ACCESS_KEY = 'hunter2';
    assert.match(await failure(), /refused the secret key/);
    Object.assign(project.env, { AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey, SHOP_URL: 's3://absent/live' });
    assert.match(await failure(), /has no bucket "absent"/);
    assert.deepEqual(await project.rows('t', 'v'), [['a']]);
  });

  it('has the mistakes of its URL, and of a published one, found by check', async () => {
    const project = await s3Project();
    const steps = [{ publish: 'shop.t', to: 's3://exports/$run_date.csv?regoin=x' }];
    const connections = { shop: 's3://exports?endpoint=localhost', lake: '${LAKE_URL}' };
    project.catalog({ t: null }, {}, { connections, batches: { nightly: { steps } } });
    const { stdout, stderr } = await project.run('check');
    assert.match(stdout + stderr, /endpoint is malformed[^]*"regoin"/);
  });
});
