import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runQuery } from '../../../server/src/db/connect';
import { startMariaDb, type MariaDbServer } from '../../support/mariadb';

describe('TLS to MariaDB', () => {
  let folder: string;
  let server: MariaDbServer;
  const file = (name: string) => join(folder, name);

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), 'tidemark-tls-'));
    for (const name of ['own', 'other']) {
      const subject = ['-subj', `/CN=${name}`, '-addext', 'subjectAltName=IP:127.0.0.1'];
      const files = ['-keyout', file(`${name}.key`), '-out', file(`${name}.crt`)];
      execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, ...files], {
        stdio: 'ignore',
      });
    }
    // The server may run as another user.
    for (const path of [folder, file('own.key')]) chmodSync(path, 0o755);
    server = await startMariaDb({ args: [`--ssl-cert=${file('own.crt')}`, `--ssl-key=${file('own.key')}`] });
  });

  after(() => {
    server.remove();
    rmSync(folder, { recursive: true });
  });

  async function encrypted(options: Record<string, string>, host = '127.0.0.1') {
    const endpoint = { name: 'shop', host, port: server.port, database: 'mysql', ...server.login, options };
    const { rows } = await runQuery({ kind: 'mysql', ...endpoint }, "show status like 'Ssl_cipher'");
    return rows[0]?.[1] !== '';
  }

  it('encrypts unless told not to', async () => {
    assert.deepEqual([await encrypted({}), await encrypted({ sslmode: 'disable' })], [true, false]);
  });

  it("checks the authority, and under verify-full the host's name", async () => {
    const sslrootcert = file('own.crt');
    assert.ok(await encrypted({ sslmode: 'verify-full', sslrootcert }));
    assert.ok(await encrypted({ sslmode: 'verify-ca', sslrootcert }, 'localhost'));
    await assert.rejects(encrypted({ sslmode: 'verify-full', sslrootcert }, 'localhost'), /does not match/);
    await assert.rejects(encrypted({ sslmode: 'verify-ca', sslrootcert: file('other.crt') }), /certificate/);
  });
});
