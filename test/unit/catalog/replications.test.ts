import assert from 'node:assert/strict';
import { selectReplicatedTables } from '../../../server/src/catalog/replications/select-replicated';
import { mergeLenses } from '../../../server/src/language/annotations';
import { complete } from '../../../server/src/language/completion/complete';
import { hover } from '../../../server/src/language/hover/hover';
import { rename, renameTarget } from '../../../server/src/language/names/rename';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { edited, MAIN, marked } from '../../support/lsp-marked';
import { analyse, check, entries, SHOP, table } from '../../support/marked-catalog';
import { replication, staged, STAGING } from './replication-catalog';

const BASE = 'timestampField: at\nchangeField: op\ncandidateKey: id';
const sap = (tables, more = '') => replication(tables, `${BASE}\n${more}`);
const scopes = (text, tables = STAGING) => check(text, tables).diagnostics.map(({ scope }) => scope);
const only = (...names) => ({ replication: 'sap', objects: names.map((name) => `sap.${name}`) });

describe('replications in the catalog', () => {
  before(loadFilterParser);

  it("lays a table's settings over the replication's, in the spelling of the metadata", () => {
    const own = 'ORDERS: { candidateKey: [ID, v], suffixes: { view: _now }, deleteType: null, deleteFlag: [D, "x,y"] }';
    const more = 'updateFlag: U, <empty>\nsuffixes: { table: _t }\ndeleteType: HARD\nbackupRetention: 2';
    const { analysis } = analyse({ [MAIN]: sap(`${own}\nitems:`, more) }, STAGING);
    assert.deepEqual(analysis.diagnostics, []);
    const [orders, items] = selectReplicatedTables(analysis, ['sap']);
    assert.ok(orders && items);
    assert.deepEqual([orders.name, orders.key, orders.deleteType], ['sap.orders', ['id', 'v'], 'soft']);
    assert.deepEqual(orders.flags, { insert: ['I'], update: ['U', ''], delete: ['D', 'x,y'] });
    assert.deepEqual([orders.objects.table.name, orders.objects.view.name], ['orders_t', 'orders_now']);
    assert.deepEqual([items.deleteType, items.backupRetention, items.mergePeriod], ['hard', 172_800, 300]);
    assert.deepEqual(selectReplicatedTables(analysis, ['SAP.it*']), [items]);
    assert.throws(() => selectReplicatedTables(analysis, ['sap.x']), /matches no replicated table/);
  });

  it('says nothing about names without metadata, or about a deactivated table', () => {
    check(sap('other: { sequenceField: x }'), {});
    check(sap('other: { sequenceField: x }'), staged());
    check(replication('gone: { enabled: false }'), STAGING);
  });

  it('blocks only the tables that end up with a mistake', () => {
    const overridden = sap('orders:\nitems: { insertFlag: I }', 'insertFlag: «flag-overlap|U»');
    assert.deepEqual(scopes(overridden), [only('orders')]);
    assert.deepEqual(scopes(sap('orders:\nitems: { mergePeriod: «invalid-value|5» }')), [only('items')]);
    assert.deepEqual(scopes(sap('orders:', 'updateFlag: «invalid-value|U,»')), [{ replication: 'sap' }]);
    check(sap('orders:\n«invalid-value|it*»:', 'deleteFlag: «flag-overlap|D,<empty>»'), STAGING);
  });

  it("hands a warehouse's error on to the tables that use it", () => {
    const warehouses = 'warehouses: { w: { connection: «unknown-connection|x» } }\n';
    const text = warehouses + sap('orders: { warehouse: «invalid-value|w» }\nitems:');
    assert.deepEqual(scopes(text), [{ warehouse: 'w' }, only('orders')]);
  });

  it('refuses names that are too long or taken', () => {
    const [fits, long] = ['é'.repeat(28), 'é'.repeat(28) + 'x'];
    check(sap(`${fits}:\n«target-collision|${long}»:`), staged(fits, long));
    check(sap('«target-collision|orders»:\norders_merge:'), staged('orders', 'orders_merge'));
    check(sap('orders:', 'suffixes: { table: «target-collision|_view» }'), STAGING);
    check(sap('orders:', 'suffixes: { table: "", task: "" }\nschemas: { table: now }'), STAGING);
    const flagged = table('sap.t', 'id int, op text, at date, _deleted boolean');
    check(sap('«target-collision|t»:'), { 'replications/sap': [flagged] });
  });

  it("refuses a custom schema that is a source's, or serves two replications", () => {
    check(entries('orders:') + sap('orders:', 'schemas: { table: «schema-conflict|shop» }'), {});
    const custom = 'schemas: { table: «schema-conflict|now» }';
    check({ a: sap('orders:', custom), b: sap('items:', custom).replace('sap', 'erp') }, {});
  });

  it('knows the fields of a staging table from the append load that makes it', () => {
    const text = sap('orders: { changeField: status, sequenceField: «unknown-field|nope» }', 'schema: shop');
    check(entries('orders: { mergeStrategy: append }') + text, { shop: SHOP });
  });
});

describe('replications in the editor', () => {
  before(loadFilterParser);

  const known = (text) => ({
    ...marked(text),
    metadata: new Map([['replications/sap', { kind: 'postgres' as const, objects: STAGING['replications/sap'] }]]),
  });
  const offered = (text) => {
    const { files, metadata, cursor } = known(text);
    return complete(files, metadata, cursor).items.map(({ label }) => label);
  };

  it('completes tables, fields and warehouses', () => {
    assert.deepEqual(offered(sap('orders:\n‸')), ['items']);
    assert.deepEqual(offered(sap('orders:\n  sequenceField: ‸')), ['lsn', 'id', 'v', 'op', 'at']);
    assert.deepEqual(offered(`warehouses: { big: {} }\n${sap('orders:', 'warehouse: ‸')}`), ['big']);
  });

  it("shows a table's objects and settings", () => {
    const at = known(sap('ord‸ers:'));
    const markdown = hover(at, at.cursor)?.markdown.replaceAll('\\', '') ?? '';
    for (const part of ['| table | sap.orders_merge |', `| changeField | op | ${MAIN}:4 |`, '| 5m | default |']) {
      assert.ok(markdown.includes(part), markdown);
    }
  });

  it('renames a warehouse, and a connection that it uses', () => {
    const text = (connection, name) =>
      `connections: { ${connection}: embedded:a }\nwarehouses: { ${name}: { connection: ${connection} } }\n${sap('orders:', `warehouse: ${name}`)}`;
    for (const [from, expected] of [
      ['d‸b', text('x', 'big')],
      ['b‸ig', text('db', 'x')],
    ] as const) {
      const { files, catalog, cursor } = known(text('db', 'big').replace(from.replace('‸', ''), from));
      const target = renameTarget(catalog, cursor);
      assert.ok(target);
      assert.equal(edited(files, rename(catalog, target, 'x'))[MAIN], expected);
    }
  });

  it('offers a merge on the replication and its active tables', () => {
    const found = mergeLenses(known(sap('ORDERS:‸\nitems: { enabled: false }')), MAIN);
    assert.deepEqual(
      found.map((lens) => [lens.replication, lens.table]),
      [
        ['sap', undefined],
        ['sap', 'ORDERS'],
      ],
    );
  });
});
