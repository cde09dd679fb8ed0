import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chownSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { startPostgres } from '../../support/postgres';
import { endpointOf, scope, valueOf } from './databases';

describe('sslmode', () => {
  const open = scope(after);
  let server, root, stranger;

  function certificate(folder) {
    const [key, cert] = [join(folder, 'server.key'), join(folder, 'server.crt')];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost'.split(' ');
    execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'ignore' });
    return { key, cert };
  }

  before(async () => {
    const { key, cert } = certificate(open.folder());
    [root, stranger] = [cert, certificate(open.folder()).cert];
    server = await startPostgres();
    const data = await server.admin.value('show data_directory');
    const { uid, gid } = statSync(data);
    for (const file of [key, cert]) {
      const copy = join(data, basename(file));
      writeFileSync(copy, readFileSync(file), { mode: 0o600 });
      chownSync(copy, uid, gid);
    }
    await server.admin.query('alter system set ssl = on');
    await server.restart();
  });
  after(() => server?.remove());

  async function encrypted(keywords) {
    const session = await open.session(endpointOf(server.admin, server.login, keywords));
    return (await valueOf(session, 'select ssl from pg_stat_ssl where pid = pg_backend_pid()')) === 't';
  }

  it('encrypts by default and on demand, without checking the certificate', async () => {
    assert.equal(await encrypted({}), true);
    assert.equal(await encrypted({ sslmode: 'require', channel_binding: 'require' }), true);
    assert.equal(await encrypted({ sslmode: 'allow' }), false);
    assert.equal(await encrypted({ sslmode: 'disable' }), false);
  });

  it('checks the issuer wherever a root certificate is given', async () => {
    assert.equal(await encrypted({ sslmode: 'verify-ca', sslrootcert: root }), true);
    for (const sslmode of ['require', 'verify-ca']) {
      await assert.rejects(encrypted({ sslmode, sslrootcert: stranger }), /certificate/);
    }
  });

  it("checks the host's name under verify-full", async () => {
    const verifying = { sslmode: 'verify-full', sslrootcert: root };
    assert.equal(await encrypted({ ...verifying, host: 'localhost', hostaddr: '127.0.0.1' }), true);
    await assert.rejects(encrypted(verifying), /does not match/);
  });
});
