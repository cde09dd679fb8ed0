/** What seaweedfs never does, from a server that only plays S3. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { UnconfirmedUpload } from '../../../server/src/db/common/upload';
import { openS3Storage } from '../../../server/src/db/files/storage/s3';
import type { S3Settings } from '../../../server/src/db/files/storage/s3-settings';
import { beginS3Upload } from '../../../server/src/db/files/storage/s3-upload';
import { KEYS } from '../../support/seaweed';

const listOf = (key: string): string =>
  `<ListBucketResult><IsTruncated>false</IsTruncated><EncodingType>url</EncodingType>
  <Contents><Key>${key}</Key><Size>3</Size><ETag>"one"</ETag></Contents></ListBucketResult>`;

describe('other S3 stores', function () {
  this.timeout(60_000);
  let server: Server;
  afterEach(() => server.close().closeAllConnections());

  async function serving(path: string, answer: RequestListener): Promise<S3Settings> {
    server = createServer(answer).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return { bucket: 'exports', path, endpoint, keys: KEYS, credentialsFile: 'none', configFile: 'none' };
  }

  async function firstText(settings: S3Settings): Promise<string | undefined> {
    const [file] = await (await openS3Storage(settings)).list({ deep: true });
    return file && text(file.read());
  }

  it('are asked for a key with ".." as it is, and again when they are busy', async () => {
    const asked: string[] = [];
    const settings = await serving('in', ({ url = '' }, response) => {
      if (url.includes('list-type')) response.end(listOf('in/../a//b+c%2B.csv'));
      else if (asked.push(url.replace(/\?.*/, '')) === 1) response.writeHead(503).end();
      else response.setHeader('ETag', '"one"').end('abc');
    });
    assert.equal(await firstText(settings), 'abc');
    assert.deepEqual(asked, Array(2).fill('/exports/in/../a//b%20c%2B.csv'));
  });

  it('give no other version where they ignore the condition', async () => {
    const settings = await serving('', ({ url = '' }, response) =>
      response.setHeader('ETag', '"two"').end(url.includes('list-type') ? listOf('a') : 'xyz'),
    );
    await assert.rejects(firstText(settings), /a changed while it was being read/);
  });

  it('are told from a web server that answers 200 to everything', async () => {
    const settings = await serving('a.csv', (_request, response) => response.end('<html><p>Hello</p></html>'));
    await assert.rejects(firstText(settings), /Check that the endpoint is S3's/);
    await assert.rejects((await beginS3Upload(settings)).finish(), /did not confirm the file/);
  });

  it('may have a file whose last request got no answer', async () => {
    const settings = await serving('a.csv', (request) => request.socket.destroy());
    await assert.rejects((await beginS3Upload(settings)).finish(), UnconfirmedUpload);
  });
});
