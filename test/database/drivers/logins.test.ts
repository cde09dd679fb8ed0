import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { startPostgres } from '../../support/postgres';
import { endpointOf, scope, valueOf } from './databases';

const ACCESS = `
  local all all trust
  hostssl all by_cert 127.0.0.1/32 cert
  host all by_trust 127.0.0.1/32 trust
  host all by_password 127.0.0.1/32 password
  host all postgres 127.0.0.1/32 scram-sha-256`;

describe('logging in as psql does', () => {
  const open = scope(after);
  let server, folder, data;
  const file = (name) => join(folder, name);
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'pipe' });

  function issue(name, subject, issuer?) {
    const request = `req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${subject} -keyout ${name}.key`;
    openssl(issuer ? `${request} -out request` : `${request} -x509 -out ${name}.crt`);
    if (issuer)
      openssl(`x509 -req -in request -CA ${issuer}.crt -CAkey ${issuer}.key -CAcreateserial -out ${name}.crt`);
  }

  function revocations(issuer, revoked?) {
    writeFileSync(file('index'), '');
    writeFileSync(file('ca.conf'), '[ca]\ndefault_ca=a\n[a]\ndatabase=index\ndefault_md=sha256\ndefault_crl_days=9');
    const authority = `ca -config ca.conf -cert ${issuer}.crt -keyfile ${issuer}.key`;
    if (revoked) openssl(`${authority} -revoke ${revoked}.crt`);
    return openssl(`${authority} -gencrl`).toString();
  }

  before(async () => {
    folder = open.folder();
    issue('root', 'root');
    issue('stranger', 'stranger');
    issue('server', '127.0.0.1', 'root');
    issue('client', 'by_cert', 'root');
    issue('unknown', 'by_cert', 'stranger');
    server = await startPostgres();
    data = await server.admin.value('show data_directory');
    const { uid, gid } = statSync(data);
    for (const name of ['server.key', 'server.crt', 'root.crt']) {
      writeFileSync(join(data, name), readFileSync(file(name)), { mode: 0o600 });
      chownSync(join(data, name), uid, gid);
    }
    writeFileSync(join(data, 'pg_hba.conf'), ACCESS);
    const settings = { ssl: 'on', ssl_ca_file: 'root.crt', unix_socket_directories: data };
    for (const [name, value] of Object.entries({ ...settings, ssl_max_protocol_version: 'TLSv1.2' })) {
      await server.admin.query(`alter system set ${name} = '${value}'`);
    }
    for (const user of ['by_cert', 'by_trust', 'by_password']) {
      await server.admin.query(`create role ${user} login password '${server.login.password}'`);
    }
    await server.restart();
  });
  after(() => server?.remove());

  const connect = (keywords) => open.session(endpointOf(server.admin, server.login, keywords));
  const userOf = async (keywords) => valueOf(await connect(keywords), 'select current_user');
  const certified = (keywords = {}) => ({
    user: 'by_cert',
    password: '',
    sslcert: file('client.crt'),
    sslkey: file('client.key'),
    ...keywords,
  });

  it('shows a client certificate, with its key in PEM or DER, encrypted or not', async () => {
    assert.equal(await userOf(certified({ sslcertmode: 'require' })), 'by_cert');
    for (const format of ['PEM', 'DER']) {
      for (const protection of ['-nocrypt', '-passout pass:hunter2']) {
        openssl(`pkcs8 -topk8 -in client.key -outform ${format} ${protection} -out other.key`);
        assert.equal(await userOf(certified({ sslkey: file('other.key'), sslpassword: 'hunter2' })), 'by_cert');
      }
    }
  });

  it('says what is wrong with a client certificate', async () => {
    openssl('pkcs8 -topk8 -in client.key -passout pass:secret -out locked.key');
    const refusals: [object, RegExp][] = [
      [{ sslkey: file('locked.key') }, /locked.key.*passphrase is missing.*sslpassword/],
      [{ sslkey: file('locked.key'), sslpassword: 'hunter2' }, /^(?!.*hunter2).*passphrase is another/],
      [{ sslkey: file('none') }, /none, does not exist/],
      [{ sslkey: file('server.key') }, /server.key is not the key of/],
      [{ sslcert: file('client.key') }, /holds no certificate/],
      [{ sslcert: folder }, /can't be read/],
      [{ sslcertmode: 'disable' }, /requires a valid client certificate/],
      [{ sslcert: file('unknown.crt'), sslkey: file('unknown.key') }, /unknown ca.*certificates/],
      [{ user: 'by_trust', sslcert: file('none'), sslcertmode: 'require' }, /got no client certificate/],
    ];
    for (const [keywords, message] of refusals) await assert.rejects(connect(certified(keywords)), message);
  });

  it("finds a numeric address in the certificate's common name, and heeds every revocation list", async () => {
    const verifying = { sslmode: 'verify-full', sslrootcert: file('root.crt') };
    const sslcrl = file('lists.crl');
    writeFileSync(sslcrl, revocations('stranger') + revocations('root', 'client'));
    assert.equal(await userOf({ ...verifying, sslcrl }), 'postgres');
    await assert.rejects(connect({ ...verifying, host: '127.0.0.2', hostaddr: '127.0.0.1' }), /does not match/);

    const sslcrldir = file('lists');
    mkdirSync(sslcrldir);
    await assert.rejects(connect({ ...verifying, sslcrldir }), /has no revocation list/);
    for (const each of [sslcrl, join(sslcrldir, '0a1b2c3d.r0')]) writeFileSync(each, revocations('root', 'server'));
    for (const list of [{ sslcrl }, { sslcrldir }]) await assert.rejects(connect({ ...verifying, ...list }), /revoked/);
  });

  it('keeps to the versions of TLS that are asked for', async () => {
    assert.equal(await userOf({ sslmode: 'require', ssl_min_protocol_version: 'tlsv1.2' }), 'postgres');
    await assert.rejects(connect({ sslmode: 'require', ssl_min_protocol_version: 'TLSv1.3' }), /protocol version/);
    await assert.rejects(connect({ ssl_max_protocol_version: 'TLSv1.1' }), /below the least version/);
    await assert.rejects(connect({ sslnegotiation: 'direct' }), /needs `sslmode=require`/);
  });

  it('logs in only by a method that require_auth allows', async () => {
    const methods = { postgres: 'scram-sha-256', by_password: 'password', by_trust: 'none' };
    for (const [user, method] of Object.entries(methods)) {
      for (const require_auth of [`md5,${method}`, '!md5']) assert.equal(await userOf({ user, require_auth }), user);
      for (const require_auth of ['md5', `!${method}`]) {
        await assert.rejects(connect({ user, require_auth }), /`require_auth` does not allow/);
      }
    }
    for (const user of ['by_password', 'by_trust']) {
      await assert.rejects(connect({ user, channel_binding: 'require' }), /channel_binding/);
    }
  });

  it('connects through a socket, where it refuses a requirepeer that it cannot check', async () => {
    assert.equal(await valueOf(await connect({ host: data, sslmode: 'require' }), 'select inet_server_port()'), null);
    await assert.rejects(connect({ host: data, requirepeer: 'postgres' }), /can't check who runs the server/);
    assert.equal(await userOf({ requirepeer: 'nobody' }), 'postgres');
  });

  it('settles for a primary where it prefers a standby', async () => {
    const keywords = { host: '127.0.0.1,127.0.0.1', load_balance_hosts: 'random' };
    assert.equal(await userOf({ ...keywords, target_session_attrs: 'prefer-standby' }), 'postgres');
  });

  /** Against a server that answers the first message by asking for the login with this code. */
  async function refusal(code, keywords, message) {
    const received: Buffer[] = [];
    const mock = createServer((socket) => {
      socket.once('data', () => socket.write(Buffer.from([0x52, 0, 0, 0, 8, 0, 0, 0, code])));
      socket.on('data', (bytes) => received.push(bytes));
    });
    await once(mock.listen(0, '127.0.0.1'), 'listening');
    try {
      await assert.rejects(connect({ port: String(mock.address().port), sslmode: 'disable', ...keywords }), message);
    } finally {
      await once(mock.close(), 'close');
    }
    return Buffer.concat(received).toString();
  }

  it('sends no password by a method that is not allowed', async () => {
    const sent = await refusal(3, { password: 'hunter2', require_auth: 'scram-sha-256' }, /a login by password/);
    assert.match(sent, /^(?!.*hunter2).*postgres/s);
  });

  it('explains a server that asks for GSSAPI', () => refusal(7, {}, /GSSAPI.*pg_hba.conf/));
});
