import assert from 'node:assert/strict';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { check, entries } from '../../support/marked-catalog';

const SHOP = entries('customers: { fields: { name: false, email: false, card: false } }\norders:\nlog_a:');
const ALL = 'schemas: { qa: { shop: "*" } }';
const indent = (lines, by) => lines.replace(/^/gm, ' '.repeat(by));
const workspace = (lines, more = '') => `${SHOP}workspaces:\n  qa:\n${indent(lines, 4)}\n${more}`;
const batch = (lines) => workspace(ALL, `batches:\n  nightly:\n${indent(lines, 4)}\n`);
const steps = (...lines) => batch(`steps:\n${lines.map((line) => `  - ${line}`).join('\n')}`);

describe('checks of workspaces', () => {
  before(loadFilterParser);

  it('accept every key', () => {
    const { catalog } = check(
      workspace(
        `${ALL}
purpose: Tests
connection: shop
readFrom: TARGET
template: daily
writeMode: overwrite
scope: all
unfiltered: copy
tableFilters: { filter: id = $ID, tables: CUSTOMERS }
parameters: { ID: 007, day: a }
hints: [{ tables: [orders], source: { enable_seqscan: off }, target: SeqScan(orders) }]
prescripts: { source: select 1, target: { qa: select 2 } }
fetchSize: 5
batchCommitSize: 6
rejectionThreshold: unlimited`,
        'templates:\n  daily: { globalFilter: day = $day, writeMode: append, parameters: { DAY: b } }',
      ),
    );
    assert.deepEqual(catalog.workspaces.get('qa').settings, {
      readFrom: 'target',
      writeMode: 'append',
      scope: 'all',
      unfiltered: 'copy',
      globalFilter: ['day = $day'],
      tableFilters: [{ filter: 'id = $ID', tables: ['CUSTOMERS'] }],
      parameters: new Map(Object.entries({ id: '007', day: 'b' })),
      hints: [{ tables: ['orders'], source: { enable_seqscan: 'off' }, target: 'SeqScan(orders)' }],
      prescripts: { source: 'select 1', target: { qa: 'select 2' } },
      masks: new Map(),
      subset: false,
      whole: [],
      fetchSize: 5,
      batchCommitSize: 6,
      rejectionThreshold: Infinity,
    });
  });

  it('mark each unknown name, and block that workspace alone', () => {
    const { diagnostics } = check(
      workspace(`connection: «unknown-connection|shp»
template: «unknown-template|t»
schemas: { qa: { shop: [«unknown-object|ordrs», orders, «disabled-object|log_b»] } }
globalFilter: «unknown-field|statos» = «missing-parameter|$s»
tableFilters: [{ filter: «unknown-field|idd» > 1, tables: [orders, «unknown-table|customers»] }]
prescripts: { target: { «invalid-value|q»: select 1 } }`),
    );
    for (const { scope } of diagnostics) assert.deepEqual(scope, { workspace: 'qa' });
    assert.match(diagnostics[2].message, /Did you mean `orders`/);
    check(workspace('schemas: { qa: { «unknown-source|shp»: "*" } }\nglobalFilter: x = 1'));
  });

  it('find faulty filters and hints', () => {
    check(workspace(`${ALL}\nglobalFilter: «partial-filter|id = 1 and status = 'a'»`));
    check(workspace(`${ALL}\nglobalFilter: «unknown-field|line = status»`));
    check(workspace(`${ALL}\nglobalFilter: id = «sql-syntax|=» 1`));
    check(workspace(`${ALL}\ntableFilters: [{ «missing-setting|filter»: id = 1 }]`));
    check(workspace(`${ALL}\nhints: [{ tables: orders, source: «invalid-value|a */ b» }]`));
    check(workspace(`${ALL}\nparameters: { «duplicate-key|a»: 1, «duplicate-key|A»: 2 }`));
  });

  it("hand a template's error on to its workspaces", () => {
    check(workspace(`${ALL}\ntemplate: «invalid-value|t»`, 'templates: { t: { fetchSize: «invalid-value|0» } }'));
  });

  it('keep a sandbox out of schemas that are read or loaded in its database', () => {
    check(workspace('schemas: { «schema-conflict|shop»: { shop: orders }, public: { shop: orders } }'));
    check(
      workspace('connection: shop\nschemas: { shop: { shop: orders }, «schema-conflict|public»: { shop: orders } }'),
    );
    check('connections: { f: "csv:f" }\nworkspaces: { qa: { connection: «invalid-value|f» } }');
  });
});

describe('checks of batches', () => {
  before(loadFilterParser);

  it('read each step as its command', () => {
    const { catalog } = check(
      steps(
        'extract: shop',
        '{ load: [shop.orders], loadGroup: 1, full: true, jobs: 2, continueOnError: true }',
        '{ populate: qa, parameters: { A: 7 }, additionalParameters: { write_mode: APPEND }, globalFilter: id = $a }',
        '{ publish: shop.orders, to: o.csv }',
      ),
    );
    const { timezone, steps: read } = catalog.batches.get('nightly');
    assert.deepEqual([timezone, read[1].continueOnError], ['UTC', true]);
    assert.deepEqual(
      read.map(({ request }) => request),
      [
        { sources: ['shop'] },
        { selectors: ['shop.orders'], group: '1', full: true, jobs: 2 },
        { workspace: 'qa', parameters: { A: '7' }, writeMode: 'append', globalFilter: ['id = $a'] },
        { object: 'shop.orders', to: 'o.csv' },
      ],
    );
  });

  it('mark each faulty step, and block that batch alone', () => {
    const { diagnostics } = check(
      steps(
        'extract: «unknown-source|shp»',
        'load: [«unknown-source|shp».orders, «unknown-object|shop.ordrs», «disabled-object|shop.log_b»]',
        'merge: «unknown-replication|sap»',
        'populate: «unknown-workspace|q»',
        '{ load: shop, «invalid-step|verify»: shop }',
        '{ «invalid-step|full»: true }',
        '{ verify: shop, «invalid-step|full»: true }',
        '«missing-setting|publish»: shop.orders',
        '«unknown-key|lod»: shop',
        '{ populate: qa, globalFilter: «unknown-field|x» = 1, additionalParameters: «invalid-value|"{"» }',
        '{ populate: qa, «duplicate-key|yes»: true, «duplicate-key|yes»: false }',
      ),
    );
    for (const { scope } of diagnostics) assert.deepEqual(scope, { batch: 'nightly' });
  });

  it('refuse a schedule that cannot fire, and an unknown zone', () => {
    for (const schedule of ['61 * * * *', '0 2 * *', '0 0 30 2 *', '2030-02-30T01:00', 'daily']) {
      check(batch(`schedule: «invalid-value|${schedule}»\ntimezone: «invalid-value|Mars»\nsteps: { load: shop }`));
    }
  });
});
