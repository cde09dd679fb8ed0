import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { RunReport } from '../../../server/src/protocol/runs';
import { changes, objectNamed } from '../../support/project';
import type { Installation, Tidemark } from './release';
import { ANSWERS_FILE, answersOf } from './scenario';

/** Every loaded row with its `_loaded_at`, its hash and the transaction that wrote it. */
const LOADED = `
  select format('%I.%I', schemaname, tablename), query_to_xml(
    format('select xmin::text as written_by, t::text as row from %I.%I t order by 2', schemaname, tablename), true, true, '')::text
  from pg_tables where schemaname in ('shop', 'files', 'legacy', 'billing') order by 1`;

const REPLICATED = `
  select 'soft', id, v, _deleted::text from sap.soft_merge union all select 'hard', id, v, null from sap.hard_merge
  union all select 'waiting', count(*), null, null from (table sap.soft_stream union all table sap.hard_stream) as records
  order by 1, 2`;

/** `actual` without the keys that `known` lacks, as a later version may say more. */
function limitedTo(known: unknown, actual: unknown): unknown {
  if (Array.isArray(known) && Array.isArray(actual)) return actual.map((item, index) => limitedTo(known[index], item));
  if (!(known instanceof Object && actual instanceof Object)) return actual;
  const entries = Object.entries(known).map(([key, value]) => [key, limitedTo(value, Reflect.get(actual, key))]);
  return Object.fromEntries(entries);
}

function metadataIn(folder: string): string[] {
  const paths = readdirSync(join(folder, 'metadata'), { recursive: true, encoding: 'utf8' }).sort();
  return paths
    .map((path) => join(folder, 'metadata', path))
    .filter((path) => statSync(path).isFile())
    .map((path) => readFileSync(path, 'utf8'));
}

function changesOf(run: RunReport): Record<string, Record<string, number>> {
  const all = run.objects.map((object) => [object.name, changes(object)] as const);
  return Object.fromEntries(all.filter(([, counts]) => Object.keys(counts).length > 0));
}

/**
 * The tests run in order, as an upgrade does. `continued` has the rows that a load reads when it goes on from what
 * the release saved, for the objects whose source is still where it was.
 */
export function upgradeSuite(open: () => Promise<Installation>, continued: Record<string, number>): void {
  let folder: string;
  let tidemark: Tidemark;
  let write: Installation['write'];
  let loaded: unknown;
  let metadata: string[];
  let firstLoad: RunReport;
  const rowsOf = async (sql: string) => (await tidemark('query', sql)).rows;

  before(async () => {
    ({ folder, tidemark, write } = await open());
    metadata = metadataIn(folder);
    loaded = await rowsOf(LOADED);
    assert.match(String(loaded), /written_by/);
  });

  it('shows the runs, rejects, levels, watermark and profile that the release showed', async () => {
    const released: unknown = JSON.parse(readFileSync(join(folder, ANSWERS_FILE), 'utf8'));
    assert.deepEqual(limitedTo(released, await answersOf(tidemark)), released);
  });

  it('finds no error in the catalog, and no drift from the metadata', async () => {
    await tidemark('check');
    const { objects } = await tidemark('extract');
    assert.deepEqual(
      objects.flatMap((object) => object.changes ?? []),
      [],
    );
    assert.deepEqual(metadataIn(folder), metadata);
  });

  it('writes no row in the next load', async () => {
    firstLoad = await tidemark('load');
    assert.deepEqual(changesOf(firstLoad), {});
    assert.deepEqual(await rowsOf(LOADED), loaded);
  });

  it('goes on from the saved watermarks', () => {
    const read = Object.keys(continued).map((name) => [name, objectNamed(firstLoad, name).read]);
    assert.deepEqual(Object.fromEntries(read), continued);
  });

  it('knows every stored row when it reads everything, and takes only the new ones', async () => {
    await write(
      'shop',
      `insert into events (what, at) values ('milk', '2024-01-03 00:00Z'); update orders set total = 0 where id = 1`,
    );
    assert.deepEqual(changesOf(await tidemark('load', '--full')), {
      'shop.public.events': { inserted: 1 },
      'shop.public.orders': { updated: 1 },
    });
  });

  it('knows every appended row after the source got a column', async () => {
    await write('shop', `alter table events add channel text default 'web'`);
    await write('shop', `insert into events (what, at) values ('tea', '2024-01-04 00:00Z')`);
    assert.deepEqual(changesOf(await tidemark('load', 'shop.events')), { 'shop.public.events': { inserted: 1 } });
    assert.deepEqual(changesOf(await tidemark('load', 'shop.events', '--full')), {});
  });

  it('merges the records that waited, and one that came after the upgrade', async () => {
    await write('lake', `insert into sap.soft values (6, 1, 'I', 'six')`);
    await tidemark('merge');
    assert.deepEqual(await rowsOf(REPLICATED), [
      ['hard', '1', 'newest', null],
      ['hard', '5', 'five', null],
      ['soft', '1', 'newest', 'false'],
      ['soft', '2', 'two', 'true'],
      ['soft', '4', 'late', 'true'],
      ['soft', '5', 'five', 'false'],
      ['soft', '6', 'six', 'false'],
      ['waiting', '0', null, null],
    ]);
  });
}
