import assert from 'node:assert/strict';
import path from 'node:path';
import fc from 'fast-check';
import { resolveEndpoint } from '../../../server/src/catalog/connections/resolve-endpoint';
import { describeEndpoint } from '../../../server/src/db/registry';

const folder = path.resolve('catalog');
const resolve = (text, values = {}) => resolveEndpoint('shop', text, (name) => values[name], folder);
const keywords = (text, values = {}) => {
  const endpoint = resolve(text, values);
  assert.ok(endpoint.kind === 'postgres');
  return endpoint.keywords;
};

describe('resolving a connection', () => {
  const urls: [string, object, object][] = [
    ['postgresql://', {}, {}],
    ['postgres://u:p%40%2F@h:1/d%20b', {}, { user: 'u', password: 'p@/', host: 'h', port: '1', dbname: 'd b' }],
    ['postgres://u:a#b?c@h', {}, { user: 'u', password: 'a#b?c', host: 'h' }],
    ['postgres://[::1]:1,b,c:3', {}, { host: '::1,b,c', port: '1,,3' }],
    ['postgres://%2Frun%2Fpg/d', {}, { host: '/run/pg', dbname: 'd' }],
    ['postgres:///d?host=/run/pg&user=a@b', {}, { host: '/run/pg', dbname: 'd', user: 'a@b' }],
    ['postgres://h?ssl=true&options=-c%20a%3Db+c', {}, { host: 'h', sslmode: 'require', options: '-c a=b+c' }],
    ['${URL}', { URL: 'postgres://u:a%40${B}@h\n' }, { user: 'u', password: 'a@${B}', host: 'h' }],
    ['${BASE}/${DB}', { BASE: 'postgres://h', DB: 'a/b' }, { host: 'h', dbname: 'a/b' }],
    ['postgres://${AT}', { AT: 'h:1' }, { host: 'h', port: '1' }],
    ['postgres://${AT}:1', { AT: '/run/pg' }, { host: '/run/pg', port: '1' }],
    ['postgres://u@/d', { PGUSER: 'x', PGHOST: 'h', PGPORT: '' }, { user: 'u', host: 'h', dbname: 'd' }],
    ['postgres://', { PGREQUIRESSL: '1', PGREQUIREAUTH: '!md5' }, { sslmode: 'require', require_auth: '!md5' }],
    ['postgres://', { PGREQUIRESSL: '1', PGSSLMODE: 'allow' }, { sslmode: 'allow' }],
    [
      'postgres://?sslcert=me.crt&sslrootcert=system',
      { PGPASSFILE: 'pass' },
      { sslcert: path.join(folder, 'me.crt'), sslrootcert: 'system', passfile: path.join(folder, 'pass') },
    ],
  ];
  for (const [text, values, expected] of urls) {
    it(`reads ${text} with ${JSON.stringify(values)}`, () => assert.deepEqual(keywords(text, values), expected));
  }

  const awkward = fc.string({ unit: fc.constantFrom(...'@/#%?:&=,[] ${}\\é😀1'), minLength: 1 });

  it('takes any text from a variable as user, password or database', () => {
    const arrives = (U, P, D) => {
      assert.deepEqual(keywords('postgres://${U}:${P}@h/${D}', { U, P, D }), {
        host: 'h',
        user: U,
        password: P,
        dbname: D,
      });
      assert.equal(keywords('postgres://h?password=${P}', { P }).password, P);
    };
    fc.assert(fc.property(awkward, awkward, awkward, arrives), { seed: 1, numRuns: 300 });
  });

  it('shows no piece of a password that lacks its escapes', () => {
    const passwords = fc.array(fc.constantFrom(...'@/#%?:&=,[] ', 'qz', '777'), { minLength: 1, maxLength: 8 });
    const shown = (URL) => {
      try {
        return describeEndpoint(resolve('${URL}', { URL }));
      } catch (error) {
        assert.equal(error.name, 'Failure');
        return error.message;
      }
    };
    const rests = fc.constantFrom('', '/d', ':1/d?sslmode=require', '?sslmode=require');
    const hidden = (parts, rest) => assert.doesNotMatch(shown(`postgres://u:${parts.join('')}@h${rest}`), /qz|777/);
    fc.assert(fc.property(passwords, rests, hidden), { seed: 1, numRuns: 5000 });
  });

  it('does not take a login in one variable for the user', () => {
    assert.throws(() => resolve('postgres://${L}@h', { L: 'u:hunter2' }), { message: /^(?!.*hunter).*PASSWORD/ });
    assert.equal(keywords('postgres://iam%3Ame@h').user, 'iam:me');
  });

  it('refuses PG variables that it would have to ignore', () => {
    assert.throws(() => resolve('postgres://h/d', { PGSSLSNI: '0' }), /sslsni must be 1/);
    assert.throws(() => resolve('postgres://h/d', { PGMINPROTOCOLVERSION: '3.2' }), /min_protocol_version/);
    assert.throws(() => resolve('postgres://h/d', { PGREQUIREAUTH: 'md5,!none' }), /require_auth must list/);
    assert.throws(() => resolve('postgres://h/d', { PGSSLMINPROTOCOLVERSION: '1.3' }), /TLSv1.3/);
    assert.throws(() => resolve('postgres://h/d', { PGTARGETSESSIONATTRS: 'master' }), /primary/);
    assert.throws(() => resolve('postgres://h/d', { PGGSSENCMODE: 'require' }), /gssencmode/);
  });

  it('names the connection in a failure', () => {
    assert.throws(() => resolve('postgres://h?colour=red'), /connection "shop".*"colour"/);
    assert.throws(() => resolve('postgres://u:${PW}@h'), /PW is not set.*connection "shop"/);
    assert.throws(() => resolve('postgres://h', { PGPORT: 'x' }), /connection "shop".*port/);
  });

  it('keeps an embedded database inside .tidemark', () => {
    const directory = path.join(folder, '.tidemark', 'scratch');
    assert.deepEqual(resolve('embedded:scratch'), { kind: 'embedded', name: 'shop', directory });
    for (const N of ['', '.', '..', '../x', 'a/b', 'a\\b', '/tmp', 'C:x', '.gitignore']) {
      assert.throws(() => resolve('embedded:${N}', { N }), /needs a name/, N);
    }
  });

  it('describes where it points', () => {
    assert.equal(describeEndpoint(resolve('postgres://u:pw@[::1]:1,b/d')), 'shop (postgres://u@[::1]:1,b/d)');
    assert.equal(describeEndpoint(resolve('embedded:x')), 'shop (embedded:x)');
  });
});
