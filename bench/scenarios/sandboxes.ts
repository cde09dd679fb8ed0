import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Database } from '../../test/support/postgres';
import { createEventsDatabase } from '../events-table';
import { runTidemark, secondsOf, succeeded } from '../processes';
import type { Bench, Measurement, Scenario } from '../scenario';
import { intoEmptyTarget, loadCatalog, writeCatalog } from '../set-up';

const MASK_SECRET = 'the secret of the bench';

function populate(bench: Bench, source: Database, target: Database, workspace: string): Promise<Measurement> {
  return runTidemark(bench, ['populate', workspace], { SOURCE_URL: source.url, TARGET_URL: target.url, MASK_SECRET });
}

const TABLES = {
  countries: 'id integer, name text',
  products: 'id integer, name text, price numeric(10, 2)',
  customers: 'id integer, country integer, name text, email text',
  orders: 'id bigint, customer integer, placed timestamptz, total numeric(12, 2)',
  lines: 'id bigint, "order" bigint, product integer, quantity integer, note text',
};
const CREATE = Object.entries(TABLES)
  .map(([name, columns]) => `create table ${name} (${columns});`)
  .join('');
const REFERENCES = [
  ['customers', 'country', 'countries'],
  ['orders', 'customer', 'customers'],
  ['lines', '"order"', 'orders'],
  ['lines', 'product', 'products'],
];
const KEYS = [
  ...Object.keys(TABLES).map((name) => `alter table ${name} add primary key (id);`),
  ...REFERENCES.map(
    ([child, field, parent]) =>
      `create index on ${child} (${field}); alter table ${child} add foreign key (${field}) references ${parent};`,
  ),
].join('');

const CHOSEN = 'customers c where c.id % 100 = 0';
const ORDERS = `orders o where customer in (select id from ${CHOSEN})`;
const LINES = `lines l where "order" in (select id from ${ORDERS})`;
const JOINS = {
  countries: `countries where id in (select country from ${CHOSEN})`,
  products: `products where id in (select product from ${LINES})`,
  customers: CHOSEN,
  orders: ORDERS,
  lines: LINES,
};

function fingerprints(database: Database, from: (name: string) => string): Promise<unknown> {
  const sums = Object.keys(TABLES).map(
    (name) => `select count(*), sum(hashtext(t::text)) from (select * from ${from(name)}) t`,
  );
  return database.query(`${sums.join(' union all ')} order by 1`);
}

export const subset: Scenario = {
  name: 'subset',
  description: '1% of the customers of a five-table schema of ten times the rows, with all that belongs to them',
  goals: { ratio: 2, megabytes: 200 },

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const [products, customers, orders, lines] = [0.1, 0.5, 2.4, 7].map((share) => Math.round(share * bench.rows));
    const source = await bench.server.createDatabase();
    await source.query(`${CREATE}
      insert into countries select n, 'country ' || n from generate_series(1, 199) n;
      insert into products select n, 'product ' || n, n % 9973 / 10.0 from generate_series(1, ${products}) n;
      insert into customers select n, n % 199 + 1, 'customer ' || n, n || '@shop.test' from generate_series(1, ${customers}) n;
      insert into orders select n, n * 7919 % ${customers} + 1, timestamptz '2024-01-01' + n * interval '9 s', n % 99991 / 100.0
        from generate_series(1::bigint, ${orders}) n;
      insert into lines select n, (n - 1) * ${orders} / ${lines} + 1, n * 104729 % ${products} + 1, n % 5 + 1, 'line ' || n
        from generate_series(1::bigint, ${lines}) n;
      ${KEYS}`);
    await source.query('vacuum (freeze, analyze)');
    const expected = await fingerprints(source, (name) => JOINS[name as keyof typeof JOINS]);
    const workspace = `{ schemas: { box: { app: ['*'] } }, subset: true, tableFilters: [{ tables: customers, filter: id % 100 = 0 }] }`;
    writeCatalog(bench.folder, `${loadCatalog("'*': {}")}workspaces:\n  qa: ${workspace}\n`);

    const psql = (database: Database, sql: string) =>
      spawn(join(bench.server.bin, 'psql'), ['-Xq', '-v', 'ON_ERROR_STOP=1', '-c', sql, database.url]);
    async function byHand(target: Database): Promise<void> {
      await succeeded(psql(target, CREATE));
      for (const [name, rows] of Object.entries(JOINS)) {
        const reader = psql(source, `copy (select * from ${rows}) to stdout (format binary)`);
        const writer = psql(target, `copy ${name} from stdin (format binary)`);
        reader.stdout.pipe(writer.stdin);
        await Promise.all([succeeded(reader), succeeded(writer)]);
      }
      await succeeded(psql(target, KEYS));
    }
    const into = (schema: string, work: (target: Database) => Promise<Measurement>) => (): Promise<Measurement> =>
      intoEmptyTarget(bench, work, async (target) => {
        assert.deepEqual(await fingerprints(target, (name) => `${schema}.${name}`), expected);
        const keys = `select count(*) from pg_constraint where contype = 'f' and connamespace = '${schema}'::regnamespace`;
        assert.equal(await target.value(keys), '4');
      });
    return {
      tidemark: { name: 'tidemark', run: into('box', (target) => populate(bench, source, target, 'qa')) },
      peer: {
        name: 'psql | psql',
        run: into('public', async (target) => ({ seconds: await secondsOf(() => byHand(target)) })),
      },
    };
  },
};

export const masks: Scenario = {
  name: 'masks',
  description: 'a population with three of its nine fields masked, and the same unmasked',
  goals: { ratio: 2.5, megabytes: 200 },

  async prepare(setting) {
    const bench = { ...setting, server: await setting.postgres() };
    const source = await createEventsDatabase(bench);
    await source.query(`update events set email = 'account' || id || '@shop.test'`);
    await source.query('vacuum (full, freeze, analyze) events');
    const schemas = 'schemas: { box: { app: [events] } }';
    const masked = 'masks: { events.id: permute, events.email: email, events.due: shiftDate }';
    const workspaces = `workspaces:\n  plain: { ${schemas} }\n  masked: { ${schemas}, ${masked} }\n`;
    writeCatalog(
      bench.folder,
      `${loadCatalog('events: {}')}settings: { maskSecret: '\${MASK_SECRET}' }\n${workspaces}`,
    );
    const contender = (name: string, domain: string) => ({
      name,
      run: () =>
        intoEmptyTarget(
          bench,
          (target) => populate(bench, source, target, name),
          async (target) => {
            const addresses = `select count(distinct email) from box.events where email like '%@${domain}'`;
            assert.equal(await target.value(addresses), String(bench.rows));
          },
        ),
    });
    return { tidemark: contender('masked', 'example.com'), peer: contender('plain', 'shop.test') };
  },
};
