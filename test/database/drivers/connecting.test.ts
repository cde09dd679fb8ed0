import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { freePort, sharedPostgres } from '../../support/postgres';
import { endpointOf, scope, valueOf } from './databases';

describe('connecting to a server', () => {
  const open = scope();
  let server;
  before(async () => (server = await sharedPostgres()));
  const connect = (keywords, options) => open.session(endpointOf(server.admin, server.login, keywords), options);

  it('names the connection, the cause and a remedy, and never the password', async () => {
    const refusals = [
      [{ password: 'hunter2' }, /password authentication failed.*Check the user name and the password/],
      [{ password: '', passfile: join(open.folder(), 'none') }, /none is set.*PGPASSWORD/],
      [{ port: String(await freePort()) }, /refused.*server is running/],
      [{ host: open.folder() }, /no such socket/],
      [{ dbname: 'nowhere' }, /"nowhere" does not exist.*create it/],
      [{ sslmode: 'require' }, /does not support SSL.*sslmode/],
      [{ sslmode: 'verify-full', sslrootcert: join(open.folder(), 'none') }, /needs a root certificate/],
      [{ channel_binding: 'require' }, /channel_binding/],
      [{ target_session_attrs: 'standby' }, /not standby/],
    ];
    for (const [keywords, message] of refusals) {
      await assert.rejects(connect(keywords), (error) => {
        assert.match(error.message, /^Connection "shop" could not connect to /);
        assert.match(error.message, message);
        assert.doesNotMatch(inspect(error), new RegExp(`hunter2|${server.login.password}`));
        return true;
      });
    }
  });

  it('tries each host in turn', async () => {
    const session = await connect({ host: '127.0.0.1,127.0.0.1', port: `${await freePort()},${server.port}` });
    assert.equal(await valueOf(session, 'select inet_server_port()'), String(server.port));
  });

  it('takes the password from a file that only its owner can read', async () => {
    const { user } = await server.createLogin('a:b\\c');
    const passfile = join(open.folder(), 'pgpass');
    writeFileSync(passfile, `# note\r\n*:1:*:*:no\r\n127.0.0.1:*:postgres:${user}:a\\:b\\\\c\r\n`, { mode: 0o600 });
    assert.equal(await valueOf(await connect({ user, password: '', passfile }), 'select current_user'), user);
    if (process.platform === 'win32') return;
    chmodSync(passfile, 0o644);
    await assert.rejects(connect({ user, password: '', passfile }), /chmod 600/);
  });

  it("ignores the process's own PG variables", async () => {
    process.env.PGOPTIONS = '-c work_mem=77kB';
    try {
      assert.equal(await valueOf(await connect({}), 'show work_mem'), '4MB');
    } finally {
      delete process.env.PGOPTIONS;
    }
  });

  it('gives up on a server that never answers, by time-out or abort', async () => {
    const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    const port = String(silent.address().port);
    try {
      await assert.rejects(connect({ port, connect_timeout: '1' }), /did not answer in time/);
      await assert.rejects(connect({ port, connect_timeout: '0' }, { signal: AbortSignal.timeout(50) }), /cancelled/);
    } finally {
      silent.close();
    }
  });
});
