import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { objectNamed, type Project, type Settings } from '../../support/project';

export const SECRET = 'the secret of the tests';

/** Every object is enabled, and the workspace `qa` takes them all into the schema `box`. */
export function sandboxOf(
  project: Project,
  qa: Settings,
  objects: Record<string, Settings> = {},
  source: Settings = {},
) {
  project.env.MASK_SECRET ??= SECRET;
  const workspaces = { qa: { schemas: { box: { shop: ['*'] } }, ...qa } };
  project.catalog({ '*': {}, ...objects }, source, { settings: { maskSecret: '${MASK_SECRET}' }, workspaces });
}

export async function valuesOf(project: Project, table: string, column = 'id'): Promise<string> {
  return (await project.target.query(`select ${column} from ${table} order by 1`)).join(' ');
}

export function foreignKeysIn(project: Project) {
  return project.target.value(
    `select count(*) from pg_constraint where contype = 'f' and convalidated and connamespace = 'box'::regnamespace`,
  );
}

export function dumpOf(project: Project): string {
  return execFileSync(join(project.server.bin, 'pg_dump'), [project.target.url], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
}

/** The source has Chinook. */
export async function assertChinookSubset(project: Project) {
  const masks = { 'Customer.CustomerId': 'permute', '*.Email': 'email' };
  sandboxOf(project, { subset: true, tableFilters: [{ tables: ['Customer'], percent: 10 }], masks });
  const run = await project.json('populate', 'qa');
  const count = (name: string) => objectNamed(run, name).inserted;
  assert.deepEqual([count('Customer'), count('Playlist'), count('PlaylistTrack')], [6, 0, 0]);
  // All but one of the customers have seven invoices.
  assert.ok([41, 42].includes(count('Invoice')));
  assert.equal(await foreignKeysIn(project), '11');
  const needed = (column: string, table: string) =>
    project.target.value(`select count(distinct "${column}") from box."${table}"`);
  assert.deepEqual(
    [
      await needed('TrackId', 'InvoiceLine'),
      await needed('AlbumId', 'Track'),
      await needed('InvoiceId', 'InvoiceLine'),
    ],
    ['Track', 'Album', 'Invoice'].map((name) => String(count(name))),
  );
  const customers = () => project.target.query('select "CustomerId", "Email" from box."Customer" order by 1');
  const first = await customers();
  await project.json('populate', 'qa');
  assert.deepEqual(await customers(), first);
  // The same from every kind of source.
  assert.deepEqual(first[0], ['2345', 'rania.2sykvhxgnpjcc@example.com']);
}
