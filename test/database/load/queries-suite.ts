import assert from 'node:assert/strict';
import { runJob } from '../../../server/src/engine/run-job';
import { changes, objectNamed, type Project } from '../../support/project';

export const ORDERS = `create table orders (id integer primary key, customer integer, total decimal(8,2), card varchar(20));
  insert into orders values (1, 1, 10.5, 'a'), (2, 1, 20, 'b'), (3, 2, 5, 'c');`;

/** What holds for a query in every kind of database. `open` gives a project whose source has `ORDERS`. */
export function queriesSuite(open: () => Promise<Project>): void {
  it('is loaded, verified and advised on, and read again when its text or a value changes', async () => {
    const project = await open();
    const define = (sql: string): void => {
      project.write('sql/q.sql', `${sql}; -- the end`);
      const q = { sqlFile: 'sql/q.sql', candidateKey: 'id', mergeStrategy: 'incremental', watermark: 'id' };
      project.catalog(
        { q: { ...q, where: 'id < 9' }, off: { sql: 'select 1 a', enabled: false } },
        {},
        { parameters: { who: '2' } },
      );
    };
    define('with o as (select * from orders) select id, customer as v from o where customer = $who');
    await project.json('extract');
    await project.json('extract', '--check');
    assert.deepEqual((await project.json('check')).diagnostics, []);
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.deepEqual(
      (await project.load()).warnings.filter((it) => it.includes('everything')),
      [],
    );
    const context = { folder: project.folder, env: project.env, signal: new AbortController().signal, emit: () => {} };
    const page = await runJob('rows', { object: 'shop.q', from: 'source', offset: 0, limit: 5 }, context);
    assert.deepEqual(page.rows, [['3', '2']]);
    await project.json('verify');
    assert.doesNotMatch(JSON.stringify(await project.json('suggest', 'shop.q')), /"error":"/);
    assert.equal((await project.run('status')).code, 0);
    assert.match((await project.load('--param', 'who=1')).warnings.join(), /a parameter value changed/);
    define('select id, customer + 1 as v from orders');
    assert.equal((await project.run('extract', '--check')).code, 1);
    assert.match((await project.load()).warnings.join(), /the query changed/);
    assert.deepEqual((await project.rows('q')).join(' '), '1,2 2,2 3,3');
  });

  it('holds back the deletes of a changed text', async () => {
    const project = await open();
    const define = (sql: string): void => project.catalog({ q: { sql, candidateKey: 'id', maxDeletePercent: 10 } });
    const many =
      'select a.id * 100 + b.id * 10 + c.id + d.id * 1000 + e.id * 10000 id from orders a, orders b, orders c, orders d, orders e';
    define(many);
    await project.load();
    define(`${many} where a.id = 1`);
    assert.match(await project.loadError(), /maxDeletePercent/);
    assert.equal((await project.rows('q', 'id')).length, 243);
    assert.equal((await project.load('--allow-deletes')).deleted, 162);
  });

  it('fails alone, with the cause', async () => {
    const project = await open();
    const bad = {
      twice: ['select id, id from orders', /two columns named "id"/],
      unnamed: ['select id, id + 1 from orders', /column number 2 has no name/],
      broken: ['select id from nowhere', /nowhere/],
      writes: ['select 1 a) q; delete from orders; select * from (select 1', /closes nothing/],
      shows: ['select lower(card) c from orders', /made from `.*orders.card`, which is disabled/],
    } as const;
    const queries = Object.fromEntries(Object.entries(bad).map(([name, [sql]]) => [name, { sql }]));
    project.catalog({ orders: { fields: { card: false } }, lost: { sqlFile: 'lost.sql' }, ...queries });
    const run = await project.failedRun();
    assert.equal(objectNamed(run, 'orders').inserted, 3);
    assert.match(objectNamed(run, 'lost').error ?? '', /There is no file "lost.sql"/);
    for (const [name, [, cause]] of Object.entries(bad)) assert.match(objectNamed(run, name).error ?? '', cause);
  });

  it("fills a sandbox by the workspace's values, and not past its masks", async () => {
    const project = await open();
    const define = (more: object): void => {
      const qa = { connection: 'lake', schemas: { qa: { shop: ['orders', 'q'] } }, parameters: { who: '1' }, ...more };
      project.catalog(
        { orders: null, q: { sql: 'select id, card c from orders where customer = $who' } },
        {},
        { workspaces: { qa } },
      );
    };
    define({ masks: { 'orders.card': 'blank' } });
    const refused = await project.run('populate', 'qa');
    assert.match(refused.stdout + refused.stderr, /made from `.*orders.card`, which is masked/);
    define({ subset: true, tableFilters: [{ tables: ['q'], filter: 'id > 1' }] });
    await project.json('populate', 'qa');
    assert.equal((await project.target.query('select id, c from qa.q')).join(' '), '2,b');
  });
}

/** The columns of a loaded table with their types, and its rows. */
export async function contents(project: Project, table: string): Promise<unknown[]> {
  const columns = await project.target.query(`select attname, format_type(atttypid, atttypmod) from pg_attribute
    where attrelid = 'shop.${table}'::regclass and attnum > 0 and attname !~ '^_' order by attnum`);
  return [columns, await project.rows(table, columns.map(([name]) => `${name}::text`).join())];
}

/** `fails` is a condition that the source fails on, quoting the `card`, which holds SECRET. */
export async function assertWithheld(project: Project, fails: string, cause: RegExp): Promise<void> {
  const fields = { card: false };
  const cases = [
    { orders: { fields, where: fails } },
    { orders: { fields }, q: { sql: `select id from orders where ${fails}` } },
    { orders: { fields }, other: { where: `exists (select 1 from orders where ${fails})` } },
  ];
  for (const objects of cases) {
    project.catalog(objects);
    const run = JSON.stringify(await project.failedRun());
    assert.match(run, cause);
    assert.doesNotMatch(run, /SECRET/i);
  }
  const qa = { schemas: { qa: { shop: ['orders'] } }, globalFilter: fails };
  project.catalog({ orders: { fields } }, {}, { workspaces: { qa } });
  const { stdout, stderr } = await project.run('populate', 'qa');
  assert.match(stdout + stderr, cause);
  assert.doesNotMatch(stdout + stderr + String(await project.target.query('table _tidemark.run_objects')), /SECRET/i);
  project.catalog({ orders: { where: fails } });
  assert.match(await project.loadError(), /SECRET/i);
}

export const SECRETS = `${ORDERS} update orders set card = 'SECRET'; create table other (id integer); insert into other values (1);`;
