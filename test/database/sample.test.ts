import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { JobKind, JobResults } from '../../server/src/protocol/jobs';
import type { RunReport } from '../../server/src/protocol/runs';
import { jsonOf, runCli } from '../support/cli';
import { changes } from '../support/project';

const ROOT = join(__dirname, '..', '..');

/** What each object's load changed, once it is known that none warned. */
function moved(run: RunReport) {
  assert.deepEqual(
    run.objects.flatMap(({ warnings }) => warnings),
    [],
  );
  const changed = run.objects.filter((object) => Object.keys(changes(object)).length > 0);
  return Object.fromEntries(changed.map((object) => [object.name.replace('shop.public.', ''), changes(object)]));
}

// Creating an embedded database takes seconds, so these steps share one copy and build on each other.
describe('the sample', () => {
  let folder: string;

  async function tidemark<K extends JobKind>(command: K, ...args: string[]): Promise<JobResults[K]> {
    const result = await runCli(folder, [command, ...args, '--json']);
    assert.equal(result.code, 0, result.stdout + result.stderr);
    return jsonOf(result);
  }

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), 'tidemark sample é-'));
    await tidemark('init', '--sample');
  });

  after(() => rmSync(folder, { recursive: true, force: true }));

  it('passes check without a remark', async () => {
    assert.deepEqual(await tidemark('check'), { diagnostics: [] });
  });

  it('counts its subset before there is a target', async () => {
    const { objects } = await tidemark('populate', 'support', '--dry-run');
    assert.deepEqual(
      objects.map(({ subset }) => subset?.[0]?.why),
      ['filter', 'down', 'down', 'up'],
    );
  });

  it('loads at once, less the filtered rows and what is disabled', async () => {
    assert.deepEqual(moved(await tidemark('load')), {
      customers: { inserted: 300 },
      products: { inserted: 60 },
      price_history: { inserted: 60 },
      orders: { inserted: 834 },
      order_lines: { inserted: 2513 },
      stock: { inserted: 120 },
      log_logins: { inserted: 500 },
      log_searches: { inserted: 400 },
      parcel_changes: { inserted: 113 },
    });
    const secret = `select count(*) from information_schema.columns where column_name = 'card_number'`;
    assert.deepEqual((await tidemark('query', secret)).rows, [['0']]);
  });

  it("merges the courier's records into one row per parcel", async () => {
    assert.deepEqual(moved(await tidemark('merge')), { 'tracking.parcel_changes': { inserted: 57 } });
  });

  it('comes with the metadata that extract writes', async () => {
    rmSync(join(folder, 'metadata'), { recursive: true });
    await tidemark('extract');
    const metadata = (catalog: string) => readFileSync(join(catalog, 'metadata', 'shop.json'), 'utf8');
    assert.equal(metadata(folder), metadata(join(ROOT, 'samples', 'shop')));
  });

  it('moves only what changes.sql changed', async () => {
    await tidemark('query', '--connection', 'shop', '--file', 'changes.sql');
    assert.deepEqual(moved(await tidemark('load')), {
      customers: { inserted: 1, updated: 1 },
      products: { updated: 1 },
      price_history: { updated: 1 },
      orders: { inserted: 1, updated: 4 },
      order_lines: { inserted: 1, deleted: 1 },
      stock: { updated: 1 },
      log_logins: { inserted: 2 },
      log_searches: { inserted: 1 },
      parcel_changes: { inserted: 4 },
    });
    const price = await tidemark('query', 'select price from shop.current_prices where product_id = 1');
    assert.deepEqual(price.rows, [['5.60']]);
    assert.deepEqual(moved(await tidemark('load')), {});
  });

  it('shows the new records in the view, and then merges them', async () => {
    const parcels = `select status, count(*) from shop.parcel_changes_view group by 1 order by 1`;
    const expected = [
      ['delivered', '28'],
      ['in transit', '3'],
      ['packed', '25'],
    ];
    assert.deepEqual((await tidemark('query', parcels)).rows, expected);
    assert.deepEqual(moved(await tidemark('merge')), { 'tracking.parcel_changes': { updated: 3, deleted: 1 } });
    assert.deepEqual((await tidemark('query', parcels)).rows, expected);
    assert.deepEqual(await tidemark('check'), { diagnostics: [] });
  });

  it("fills a sandbox with one customer's orders, on demand and from the batch", async () => {
    const customers = async () => (await tidemark('query', 'select distinct customer_id from support.orders')).rows;
    assert.deepEqual(Object.keys(moved(await tidemark('populate', 'support', '--param', 'customer=12'))).sort(), [
      'customers',
      'order_lines',
      'orders',
      'products',
    ]);
    assert.deepEqual(await customers(), [['12']]);
    const batch = await runCli(folder, ['batch', 'run', 'nightly']);
    assert.equal(batch.code, 0, batch.stdout + batch.stderr);
    assert.deepEqual(await customers(), [['7']]);
  });

  it('plays as the demo, which shows the orders and parcels that moved', () => {
    const demo = spawnSync(process.execPath, ['--liftoff-only', join(ROOT, 'scripts', 'demo.mjs')], {
      encoding: 'utf8',
    });
    assert.equal(demo.status, 0, demo.stdout + demo.stderr);
    assert.match(demo.stdout, /^1001 +paid +16\.80 /m);
    assert.match(demo.stdout, /^ +1 +125 +\S+ \S+ +NULL/im);
    assert.match(demo.stdout, /^ *12 .*@example\.com/m);
    assert.match(demo.stdout, /^\(5 rows\)$/m);
    assert.match(demo.stdout, /^ +973 +in transit +Hamburg/m);
  });
});
