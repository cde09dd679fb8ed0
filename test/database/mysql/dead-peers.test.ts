import assert from 'node:assert/strict';
import { closeMariaDbSessions, mariaDbProject, series } from '../../support/mariadb-project';
import { changes } from '../../support/project';
import type { Point } from '../../support/proxy';
import { until } from '../../support/until';
import { closeProxies, succeeded, throughProxy } from '../retry/fixture';
import { closeRelays, mysqlPooler, throughRelay, withoutTls } from '../retry/relays';

const ROWS = 40_000;
const SOURCE = `create table t (id int primary key, v text);
  insert into t select seq, repeat('x', 500) from (${series(ROWS)}) s`;

async function proxied() {
  const made = await mariaDbProject(SOURCE);
  made.project.catalog({ t: {} });
  const ours = `select id from information_schema.processlist where db = database() and id <> connection_id()`;
  return { ...made, ours, proxy: await throughProxy(made.project, 'SHOP_URL') };
}

describe('a MariaDB server that fails', () => {
  afterEach(closeProxies);
  afterEach(closeRelays);
  afterEach(closeMariaDbSessions);

  const POINTS: Record<string, Point> = {
    'a query': { seeing: /consistent snapshot/i },
    'its rows': { afterBytes: 1_000_000 },
  };
  for (const fault of ['stall', 'cut'] as const) {
    for (const [what, point] of Object.entries(POINTS)) {
      it(`is read again after a ${fault} in ${what}, and keeps no session`, async () => {
        const { project, proxy, source, ours } = await proxied();
        void proxy.at(point, (link) => link[fault]());
        const report = await succeeded(project.start('load', '--json'));
        assert.match(report.notices, /trying again.*"shop" was lost/);
        assert.deepEqual(changes(report), { inserted: ROWS });
        await until('the sessions to end', async () => (await source.query(ours)).length === 0);
      });
    }
  }

  it('gets one message when it stalls after its greeting', async () => {
    const { project, proxy } = await proxied();
    // Finding out that the server has no TLS would take a connection of its own.
    project.env.SHOP_URL = withoutTls(project.env.SHOP_URL ?? '');
    void proxy.at({ seeing: 'program_name' }, () => proxy.stall());
    assert.match(await project.loadError(), /did not answer in time/);
    assert.equal(proxy.accepted, 1);
  });

  for (const pooled of [false, true]) {
    it(`is not suspected of a statement that is silent${pooled ? ' behind a full pooler' : ''}`, async () => {
      const { project, source, ours } = await proxied();
      let full = false;
      if (pooled) await throughRelay(project, 'SHOP_URL', mysqlPooler({ isFull: () => full }));
      await project.json('extract');
      await source.query('lock tables t write');
      const running = project.start('load', '--json');
      const waiting = `${ours} and state like '%lock'`;
      await until('the lock to be met', async () => (await source.query(waiting))[0]);
      full = true;
      await until('a long silence', async () => (await source.query(`${waiting} and time > 3`))[0]);
      full = false;
      await source.query('unlock tables');
      assert.doesNotMatch((await succeeded(running)).notices, /trying again/);
    });
  }
});
