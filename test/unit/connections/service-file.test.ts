import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { resolveEndpoint } from '../../../server/src/catalog/connections/resolve-endpoint';
import { describeEndpoint } from '../../../server/src/db/registry';

describe('a service file', () => {
  let folder;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'tidemark-service-'))));
  afterEach(() => rmSync(folder, { recursive: true }));

  function resolve(url, text, variables = {}) {
    writeFileSync(join(folder, 'services'), text);
    const values = { PGSERVICEFILE: 'services', PGSYSCONFDIR: '.', ...variables };
    const endpoint = resolveEndpoint('shop', url, (name) => values[name], folder);
    assert.ok(endpoint.kind === 'postgres');
    return endpoint;
  }

  it('yields to the URL and beats the variables', () => {
    const text = '[prod]\nhost=h\ndbname=d\nuser=u\npassword=hunter2\nsslcert=\n';
    const variables = { PGHOST: 'x', PGPORT: '1', PGSSLCERT: 'x', PGSERVICE: 'other' };
    const endpoint = resolve('postgres://me@?service=prod', text, variables);
    const expected = { service: 'prod', host: 'h', port: '1', dbname: 'd', user: 'me', password: 'hunter2' };
    assert.deepEqual(endpoint.keywords, expected);
    assert.equal(describeEndpoint(endpoint), 'shop (postgres://me@h:1/d)');
  });

  it('is read as libpq reads it', () => {
    const lines = ['\uFEFF[production]', 'port=1', ' [prod] ', '# port=2', '', '  password=a #b=c ', 'password=second'];
    const text = [...lines, '[next]', 'not a setting', '[prod]', 'port=3'].join('\r\n');
    assert.deepEqual(resolve('postgres://', text, { PGSERVICE: 'prod' }).keywords, { password: 'a #b=c' });
  });

  it("is the system's only for a service that the user's lacks", () => {
    writeFileSync(join(folder, 'pg_service.conf'), '[prod]\nhost=shared\nport=1\n');
    assert.equal(resolve('postgres://?service=prod', '').keywords.host, 'shared');
    assert.deepEqual(resolve('postgres://?service=prod', '[prod]\nhost=own').keywords, {
      service: 'prod',
      host: 'own',
    });
  });

  const wrong: [string, object, RegExp][] = [
    ['[other]', {}, /No service file defines the service "prod". Add \[prod\] to .*services/],
    ['[prod]', { PGSERVICEFILE: 'none' }, /PGSERVICEFILE names .*none, which does not exist/],
    ['[prod]', { PGSERVICEFILE: '.' }, /Can't read the service file/],
    ['[prod]\npassword = hunter2', {}, /services, line 2 is no setting/],
    ['[prod]\n\nhunter2=x', {}, /services, line 3 is no setting/],
    ['[prod]\nservice=other', {}, /line 2 names another service/],
    ['[prod]\nsslmode=on', {}, /sslmode must be one of/],
  ];
  for (const [text, variables, message] of wrong) {
    it(`explains ${JSON.stringify(text)} with ${JSON.stringify(variables)}, quoting no line`, () => {
      const attempt = () => resolve('postgres://?service=prod', text, variables);
      assert.throws(attempt, { name: 'Failure', message });
      assert.throws(attempt, { message: /^Can't use connection "shop"(?!.*hunter)/ });
    });
  }
});
