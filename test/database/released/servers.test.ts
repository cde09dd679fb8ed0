import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { closeMariaDbSessions, sharedMariaDb } from '../../support/mariadb-project';
import { sharedPostgres, sharedSourcePostgres } from '../../support/postgres';
import { buildRelease, CURRENT_CLI, tidemarkIn } from './release';
import { BILLING, SHOP, useRelease } from './scenario';
import { upgradeSuite } from './upgrade-suite';

// A restored dump has new oids and another server's identity, which void every watermark. So the release itself runs here.
describe('servers and files that the release loaded', () => {
  let folder = '';
  after(async () => {
    await closeMariaDbSessions();
    rmSync(folder, { recursive: true, force: true });
  });

  upgradeSuite(
    async () => {
      folder = mkdtempSync(join(tmpdir(), 'tidemark-released-'));
      const shop = await (await sharedSourcePostgres()).createDatabase();
      const lake = await (await sharedPostgres()).createDatabase();
      const mariaDb = await sharedMariaDb();
      const billing = await mariaDb.createDatabase();
      await shop.query(SHOP);
      await billing.session.query(BILLING);
      const env = { SHOP_URL: shop.url, LAKE_URL: lake.url, BILLING_URL: mariaDb.url(billing.name) };
      const places = { shop: '${SHOP_URL}', lake: '${LAKE_URL}', billing: '${BILLING_URL}' };
      const write = (connection: 'shop' | 'lake', sql: string) => ({ shop, lake })[connection].query(sql);
      await useRelease({ folder, write, tidemark: tidemarkIn(folder, buildRelease('cli'), env) }, places);
      return { folder, write, tidemark: tidemarkIn(folder, CURRENT_CLI, env) };
    },
    { orders: 1, tickets: 1, events: 1, invoices: 1, payments: 1, parts: 1, moves: 1, rates: 0 },
  );
});
