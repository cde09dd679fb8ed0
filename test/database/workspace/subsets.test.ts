import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { createProject, objectNamed } from '../../support/project';
import { publicData } from '../../support/public-data';
import { refusal } from './populate-fixture';
import { foreignKeysIn, sandboxOf, valuesOf } from './subset-fixture';

const SHOP = `create table countries (id text primary key); insert into countries values ('PT'), ('DE'), ('a"\\,{');
  create table customers (id int primary key, country text references countries, referrer int references customers);
  insert into customers values (1, 'PT', 3), (2, 'DE', 1), (3, 'a"\\,{', null);
  create table orders (id bigint primary key, customer int references customers, approver int references customers);
  insert into orders values (10, 1, null), (20, 2, 1), (30, 3, null);
  create table notes (owner text, kind text, body json);
  insert into notes values ('1', 'customer', '1'), ('1', 'customer', '1'), ('1', 'shop', '2'), ('x', 'customer', '3'), (null, null, '4');`;
const FIRST = { subset: true, tableFilters: [{ tables: ['customers'], filter: 'id = 1' }] };
const NOTES = { from: 'notes', fields: ['owner'], to: 'customers', where: "kind = 'customer'" };

describe('a subset', () => {
  it("of Sakila has one customer's rentals and payments, and only what they need", async () => {
    const project = await createProject();
    const psql = join(project.sourceServer.bin, 'psql');
    execFileSync(psql, ['-q', project.source.url], { input: publicData('sakila/postgres.sql'), stdio: 'pipe' });
    const masks = { '*.email': 'email', '*.last_name': 'lastName', 'customer.customer_id': 'permute' };
    sandboxOf(project, { subset: true, tableFilters: [{ tables: ['customer'], filter: 'customer_id = 7' }], masks });
    const run = await project.json('populate', 'qa');
    const expected = {
      rental: 'select rental_id from rental where customer_id = 7',
      payment: 'select payment_id from only payment where customer_id = 7',
      film: 'select distinct film_id from rental join inventory using (inventory_id) where customer_id = 7',
      staff: 'select staff_id from staff',
      store: 'select store_id from store',
      address:
        'select address_id from customer where customer_id = 7 union select address_id from staff union select address_id from store',
      actor: 'select 1 where false',
    };
    for (const [table, sql] of Object.entries(expected)) {
      assert.equal(
        await valuesOf(project, `box.${table}`, `${table}_id`),
        (await project.source.query(`${sql} order by 1`)).join(' '),
        table,
      );
    }
    assert.equal(objectNamed(run, 'rental').inserted, 33);
    assert.equal(
      await foreignKeysIn(project),
      await project.source.value(`select count(*) from pg_constraint where contype = 'f'`),
    );
    assert.deepEqual(objectNamed(run, 'film').subset?.[0]?.chain, ['customer', 'rental', 'inventory', 'film']);
    assert.equal(objectNamed(run, 'customer_list').status, 'skipped');
    assert.match(objectNamed(run, 'actor').warnings.join(), /Nothing in the subset reaches it/);
  });

  for (const readFrom of ['source', 'target']) {
    it(`follows a declared reference, counts added rows apart, and shows why, from the ${readFrom}`, async () => {
      const project = await createProject(SHOP);
      const references = [NOTES, { from: 'orders', fields: ['approver'], follow: 'up' }];
      sandboxOf(project, { ...FIRST, readFrom }, {}, { references });
      if (readFrom === 'target') await project.json('load');
      const { stdout } = await project.run('populate', 'qa', '--dry-run');
      assert.match(stdout, /customers\n +1 row to start from\n +1 row added for customers \(referrer\)/);
      assert.match(stdout, /2 rows down from customers, by notes \(owner\): customers > notes/);
      await project.json('populate', 'qa');
      const found = ['customers', 'orders', 'countries'].map((table) => valuesOf(project, `box.${table}`));
      assert.deepEqual(await Promise.all(found), ['1 3', '10', 'PT a"\\,{']);
      assert.equal(await valuesOf(project, 'box.notes', 'body::text'), '1 1');
    });
  }

  it('goes up only from the rows that meet the condition of a reference, and says which have no match', async () => {
    const project = await createProject(`${SHOP} insert into notes values ('2', 'shop'), ('9', 'customer')`);
    sandboxOf(project, { subset: true, whole: ['notes'] }, {}, { references: [NOTES] });
    const run = await project.json('populate', 'qa');
    assert.deepEqual([await valuesOf(project, 'box.customers'), await valuesOf(project, 'box.orders')], ['1 3', '']);
    assert.match(objectNamed(run, 'notes').warnings.join(), /1 of the values in \(owner\) has no match in customers/);
  });

  it("never crosses an object's own where, and reports what stands in the way", async () => {
    const project = await createProject(SHOP);
    sandboxOf(project, FIRST, { customers: { where: 'id < 3' }, countries: { enabled: false } });
    const { warnings } = objectNamed(await project.json('populate', 'qa'), 'customers');
    assert.equal(await valuesOf(project, 'box.customers'), '1 2');
    assert.match(warnings.join(), /\(country\) to public.countries was not followed.*1 orphan row/);
  });

  for (const readFrom of ['source', 'target']) {
    it(`follows and masks keys that are equal but spelt differently, from the ${readFrom}`, async () => {
      const project = await createProject(`create extension citext;
        create table p (id int primary key, code char(20) unique, mail citext unique); insert into p values (1, 'ab', 'Ab'), (2, 'c', 'c');
        create table c (id int primary key, code text references p (code), mail citext references p (mail));
        insert into c values (1, 'ab', null), (2, 'ab ', null), (3, null, 'aB'), (4, 'c', 'c')`);
      const masks = { 'p.code': 'hash', 'p.mail': 'email' };
      sandboxOf(project, { subset: true, readFrom, tableFilters: [{ tables: ['p'], filter: 'id = 1' }], masks });
      await project.json('load');
      await project.json('populate', 'qa');
      assert.deepEqual([await valuesOf(project, 'box.c'), await foreignKeysIn(project)], ['1 2 3', '2']);
    });
  }

  it('follows references through the tables of another schema', async () => {
    const project = await createProject(SHOP);
    sandboxOf(project, { ...FIRST, schemas: { box: { shop: ['customers'] }, sales: { shop: ['orders'] } } });
    await project.json('populate', 'qa');
    assert.deepEqual(
      [await valuesOf(project, 'box.customers'), await valuesOf(project, 'sales.orders')],
      ['1 2 3', '10 20'],
    );
  });

  it('takes more keys than fit into one read, and a limit of them', async () => {
    const project =
      await createProject(`create table a as select id from generate_series(1, 60000) id; alter table a add primary key (id);
      create table b as select id as a from a union all select id from a; alter table b add foreign key (a) references a`);
    sandboxOf(project, { subset: true, tableFilters: [{ tables: ['a'], filter: 'id > 10', limit: 26_000 }] });
    const run = await project.json('populate', 'qa');
    assert.deepEqual(
      [objectNamed(run, 'a').inserted, objectNamed(run, 'b').inserted, await foreignKeysIn(project)],
      [26_000, 52_000, '1'],
    );
    assert.match(
      await refusal(project, '--table-filters', '[{"tables": ["b"], "percent": 1}]'),
      /has none.*candidateKey/,
    );
  });

  it('works within one embedded database', async () => {
    const project = await createProject(SHOP);
    project.env.LAKE_URL = 'embedded:lake';
    sandboxOf(project, { ...FIRST, readFrom: 'target', masks: { 'customers.id': 'permute' } });
    await project.json('load');
    await project.json('populate', 'qa');
    const joined = 'select o.id, c.id > 3 from box.orders o join box.customers c on c.id = customer order by 1';
    assert.deepEqual((await project.json('query', joined)).rows.map(String), ['10,t', '20,t']);
  });
});
