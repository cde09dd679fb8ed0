import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectionProblem, plainPasswordSpan } from '../../../server/src/catalog/connections/connection-text';
import { resolveDestination, resolveEndpoint } from '../../../server/src/catalog/connections/resolve-endpoint';
import type { S3Endpoint } from '../../../server/src/db/files/s3/settings';
import { openBucket } from '../../../server/src/db/files/storage/s3-client';
import { describeEndpoint } from '../../../server/src/db/registry';

const AWS = { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'hunter2' };

describe('an S3 connection', () => {
  let folder: string;
  before(() => void (folder = mkdtempSync(join(tmpdir(), 'tidemark-aws-'))));
  after(() => rmSync(folder, { recursive: true }));

  const variablesOf = (values: Record<string, string>) => (name: string) => ({ HOME: folder, ...values })[name];
  const resolved = (text: string, values: Record<string, string> = {}) =>
    resolveEndpoint('drops', text, variablesOf(values), folder) as S3Endpoint;

  for (const [text, problem] of [
    ['s3://', /bucket's name/],
    ['s3://id:hunter2/x@exports', /no login/],
    ['s3://exports?regoin=x', /"regoin"/],
    ['s3://exports/a&secret_access_key=hunter2', /follows a "\?"/],
    ['s3://exports?endpoint=localhost:9000', /endpoint is malformed/],
    ['s3://exports?endpoint=http://id:hunter2@host', /endpoint is malformed/],
    ['s3://exports?region=eu west', /region is malformed/],
    ['s3://exports?secret_access_key=a&hunter2=', /does not know/],
    ['s3://exports?secret_access_key=hunter2', /Give both/],
  ] as const) {
    it(`is refused as ${text}`, () => {
      assert.match(connectionProblem(text) ?? '', problem);
      assert.doesNotMatch(connectionProblem(text) ?? '', /hunter2/);
    });
  }

  it('takes variables in any part, unescaped', () => {
    const text = 's3://${B}/100%/${P}?endpoint=${E}&access_key_id=id&secret_access_key=${S}';
    assert.deepEqual([connectionProblem(text), plainPasswordSpan(text)], [undefined, undefined]);
    const endpoint = resolved(text, { B: 'exports', P: 'a?b', E: 'http://127.0.0.1:1/', S: 'a&b%' });
    assert.equal(endpoint.keys?.secretAccessKey, 'a&b%');
    assert.equal(describeEndpoint(endpoint), 'drops (s3://exports/100%/a?b?endpoint=http://127.0.0.1:1)');
  });

  it('is warned of where its secret is written out', () => {
    const text = 's3://exports?access_key_id=id&secret_access_key=hunter2&region=x';
    const span = plainPasswordSpan(text);
    assert.equal(text.slice(span?.start, span?.end), 'hunter2');
  });

  it('takes its keys from a profile, and names the remedy where it has none', async () => {
    const profiles = '[work]\naws_access_key_id=W\naws_secret_access_key=s\n[role]\nrole_arn=arn\n';
    writeFileSync(join(folder, 'keys'), profiles);
    const open = (values: Record<string, string>) =>
      openBucket(
        resolved('s3://exports?endpoint=http://127.0.0.1:1', { AWS_SHARED_CREDENTIALS_FILE: 'keys', ...values }),
      );
    assert.equal((await (await open({ AWS_PROFILE: 'work' })).client.config.credentials()).accessKeyId, 'W');
    await assert.rejects(open({}), /Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY/);
    await assert.rejects(open({ AWS_PROFILE: 'wrok' }), /no AWS profile "wrok"/);
    await assert.rejects(open({ AWS_PROFILE: 'role' }), /export-credentials/);
    assert.throws(() => open({ AWS_ACCESS_KEY_ID: 'id' }), /Only one of/);
  });

  it('lends its settings to a published file that is nearest to it, on its own server', () => {
    const connections = new Map([
      ['a', 's3://exports/a?endpoint=http://127.0.0.1:1&profile=a'],
      ['b', 's3://exports/a/b?endpoint=http://127.0.0.1:2&profile=b'],
      ['other', 's3://other?endpoint=${UNSET}'],
    ]);
    const profileFor = (to: string) =>
      (resolveDestination(to, connections, { variables: variablesOf(AWS), folder }) as S3Endpoint).profile;
    assert.equal(profileFor('s3://exports/a/b.csv'), 'a');
    assert.equal(profileFor('s3://exports/a/b/c.csv'), 'b');
    assert.equal(profileFor('s3://exports/c.csv?endpoint=http://127.0.0.1:2'), 'b');
    assert.equal(profileFor('s3://exports/a/c.csv?endpoint=http://127.0.0.1:3'), undefined);
    assert.throws(() => profileFor('s3://exports/c.csv'), /"a" and "b" reach its bucket with different settings/);
  });
});
