import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { openS3Storage } from '../../../server/src/db/files/storage/s3';
import type { S3Settings } from '../../../server/src/db/files/storage/s3-settings';
import type { Storage, StoredFile } from '../../../server/src/db/files/storage/storage';
import { KEYS, type Seaweed } from '../../support/seaweed';
import { proxied, sharedSeaweed } from './fixture';

describe('S3 as a storage', function () {
  this.timeout(120_000);
  const BYTES = randomBytes(1_000_000);
  const opened: Storage[] = [];
  let server: Seaweed;

  before(async () => {
    server = await sharedSeaweed();
    await server.put('bytes/a', BYTES);
  });
  afterEach(() => opened.splice(0).forEach((storage) => storage.close()));

  async function open(path: string, more: Partial<S3Settings> = {}, signal?: AbortSignal): Promise<Storage> {
    const { bucket, endpoint } = server;
    const settings = { bucket, path, endpoint, keys: KEYS, credentialsFile: 'none', configFile: 'none', ...more };
    const storage = await openS3Storage(settings, signal);
    opened.push(storage);
    return storage;
  }

  async function onlyFile(...args: Parameters<typeof open>): Promise<StoredFile> {
    const [file] = await (await open(...args)).list({ deep: false });
    assert.ok(file);
    return file;
  }

  it('lists more than 1,000 keys', async () => {
    const names = Array.from({ length: 1050 }, (_, index) => `${1000 + index} +.csv`);
    for (let at = 0; at < names.length; at += 25) {
      await Promise.all(names.slice(at, at + 25).map((name) => server.put(`many/${name}`, '')));
    }
    const files = await (await open('many')).list({ deep: false });
    assert.deepEqual(
      files.map(({ name }) => name),
      names,
    );
  });

  it('reads odd names, and leaves out folder markers and neighbouring prefixes', async () => {
    const names = ['a b', 'a+b', 'a%20b', '100%', '日本語 é', 'a..b', '..c', 'q?x=1#&<', 'sub/d=1/e'];
    for (const name of names) await server.put(`o d+d%/${name}`, name);
    for (const key of ['o d+d%/', 'o d+d%/empty/', 'o d+d%2/other']) await server.put(key, '');
    const storage = await open('o d+d%');
    const files = await storage.list({ deep: true });
    assert.deepEqual(files.map(({ name }) => name).sort(), [...names].sort());
    for (const file of files) assert.equal(String(await buffer(file.read())), file.name);
    assert.equal((await storage.list({ deep: false })).length, names.length - 1);
  });

  it('reads a range', async () => {
    const file = await onlyFile('bytes');
    for (const [start, end] of [
      [5, 9],
      [7, 7],
      [999_990, 2_000_000],
    ] as const) {
      assert.deepEqual(await buffer(file.read({ start, end })), BYTES.subarray(start, end));
    }
  });

  it('refuses a file that was replaced or removed since it was listed', async () => {
    await server.put('swap/a', 'one');
    const file = await onlyFile('swap');
    await server.put('swap/a', 'two');
    await assert.rejects(buffer(file.read({ start: 1, end: 3 })), /a changed while it was being read/);
    assert.notEqual((await onlyFile('swap')).stamp, file.stamp);
    await server.remove('swap/a');
    await assert.rejects(buffer(file.read()), /a (was removed|changed) while it was being read/);
  });

  for (const fault of ['cut', 'stall'] as const) {
    it(`goes on from where it was after a ${fault}`, async () => {
      const { proxy, endpoint, requests } = await proxied();
      const file = await onlyFile('bytes', { endpoint, peerTimeoutMs: 1000 });
      void proxy.at({ afterBytes: 300_000, direction: 'toClient' }, (link) => link[fault]());
      assert.ok(BYTES.equals(await buffer(file.read())));
      assert.ok(requests.filter((line) => line.includes('/bytes/a')).length > 1);
    });
  }

  it('never joins two versions of a file that is replaced during a read', async () => {
    await server.put('midway/a', BYTES);
    const { proxy, endpoint } = await proxied();
    const file = await onlyFile('midway', { endpoint });
    const stalled = proxy.at({ afterBytes: 300_000, direction: 'toClient' }, (link) => link.stall());
    const refused = assert.rejects(buffer(file.read()), /a changed while it was being read/);
    const link = await stalled;
    await server.put('midway/a', randomBytes(BYTES.length));
    link.cut();
    await refused;
  });

  it('stops a stalled read when it is aborted', async () => {
    const { proxy, endpoint } = await proxied();
    const abort = new AbortController();
    const file = await onlyFile('bytes', { endpoint, peerTimeoutMs: 600_000 }, abort.signal);
    void proxy.at({ afterBytes: 300_000, direction: 'toClient' }, (link) => link.stall());
    const read = async (): Promise<void> => {
      for await (const chunk of file.read())
        if (chunk.length > 0) setTimeout(() => abort.abort(new Error('Enough')), 50);
    };
    await assert.rejects(read(), /Enough/);
  });

  it('gives up on a server that is silent', async () => {
    const { proxy, endpoint } = await proxied();
    proxy.stall();
    await assert.rejects(onlyFile('bytes', { endpoint, peerTimeoutMs: 200 }), /gave no answer/);
  });

  it('names what is wrong with the keys, the bucket or the folder', async () => {
    await assert.rejects(onlyFile('', { keys: { ...KEYS, secretAccessKey: 'wrong' } }), /refused the secret key/);
    await assert.rejects(onlyFile('', { keys: { ...KEYS, accessKeyId: 'OTHER' } }), /does not know the access key id/);
    await assert.rejects(onlyFile('', { bucket: 'absent' }), /has no bucket "absent"/);
    await assert.rejects(onlyFile('bytes/a'), /bytes\/a is a file/);
  });
});
