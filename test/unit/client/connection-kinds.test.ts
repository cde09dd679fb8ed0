import assert from 'node:assert/strict';
import type { Answers } from '../../../client/src/common/ask';
import { CONNECTION_KINDS } from '../../../client/src/catalogs/connection-kinds';

const compose = (label: string, answers: Answers) =>
  CONNECTION_KINDS.find((kind) => kind.label === label)?.compose(answers, { reference: '${P}', folder: '/catalog' });

describe('the text that Add Connection writes', () => {
  for (const [url, text, password] of [
    ['postgres://u:a%40b@h/d', 'postgres://u:${P}@h/d', 'a@b'],
    ['postgres://u:a@b/c:%@h/d?sslmode=require', 'postgres://u:${P}@h/d?sslmode=require', 'a@b/c:%'],
    ['postgres://h/d?password=x&user=a@b', 'postgres://:${P}@h/d?user=a@b', 'x'],
    ['postgres://u:${OWN}@h/d', 'postgres://u:${OWN}@h/d', undefined],
    ['postgres://u@h:1/d', 'postgres://u@h:1/d', undefined],
  ] as const) {
    it(`holds no password for ${url}`, () => {
      const composed = compose('PostgreSQL URL', { url });
      assert.deepEqual([composed?.text, composed?.password], [text, password]);
    });
  }

  it('names a folder of files from the catalog', () => {
    assert.deepEqual(compose('Files', { path: '/catalog/data/drops' }), { text: 'files:data/drops' });
  });

  it("keeps a bucket's secret key out of it", () => {
    const answers = { address: 's3://exports/a b', endpoint: 'http://h:9', region: 'r', id: 'I&D', password: 'a/+ ' };
    assert.deepEqual(compose('S3', answers), {
      text: 's3://exports/a b?endpoint=http://h:9&region=r&access_key_id=I%26D&secret_access_key=${P}',
      password: 'a/+',
    });
  });

  it('leaves a bucket to the AWS variables when no key id is given', () => {
    assert.deepEqual(compose('S3', { address: 'exports', password: 'x' }), {
      text: 's3://exports',
      password: undefined,
    });
  });

  it('escapes each part', () => {
    const answers = { host: '::1', port: '1', database: 'a/b', user: 'me@x', password: ' p ' };
    assert.deepEqual(compose('PostgreSQL', answers), { text: 'postgres://me%40x:${P}@[::1]:1/a%2Fb', password: ' p ' });
  });
});
