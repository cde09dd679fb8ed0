import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { connectionProblem } from '../../../server/src/catalog/connections/connection-text';
import { resolveEndpoint } from '../../../server/src/catalog/connections/resolve-endpoint';
import { writtenPath } from '../../../server/src/db/common/file-endpoint';
import { describeEndpoint } from '../../../server/src/db/registry';

const PASSWORD = 'p@ss/?#%:&';
const endpoint = (text: string) =>
  resolveEndpoint('c', text, (name) => (name === 'P' ? PASSWORD : undefined), resolve('/catalog'));

describe('MySQL, SQLite and CSV connections', () => {
  it('take any password from a variable, and never show it', () => {
    const found = endpoint('mariadb://me:${P}@db:3307/shop?sslrootcert=ca.pem');
    assert.ok(found.kind === 'mysql');
    assert.deepEqual([found.password, found.options], [PASSWORD, { sslrootcert: resolve('/catalog/ca.pem') }]);
    assert.equal(describeEndpoint(found), 'c (mysql://me@db:3307/shop)');
  });

  it('start a path at the catalog, with either separator', () => {
    assert.deepEqual(endpoint('sqlite:data\\a 100%.db'), {
      kind: 'sqlite',
      name: 'c',
      path: resolve('/catalog/data/a 100%.db'),
    });
    assert.equal(writtenPath('csv:///C:/drops'), 'C:/drops');
  });

  it('say what is missing', () => {
    assert.match(connectionProblem('mysql://me@db') ?? '', /no database/);
    assert.match(connectionProblem('sqlite:') ?? '', /path is missing/);
  });
});
