import assert from 'node:assert/strict';
import { MAX_NODES } from '../../../server/src/language/lineage/graph';
import { lineageOf } from '../../../server/src/language/lineage/lineage';
import { objectNodeId, traceField, type Lineage, type LineageFocus } from '../../../server/src/protocol/lineage';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { analyse, entries, recordedQuery, table } from '../../support/marked-catalog';

const SQL = 'select c.name as who, o.id from customers c join orders o on o.buyer = c.id';
const TABLES = [
  table('public.customers', 'id int!, name text, email text, card text', { primaryKey: ['id'] }),
  table('public.orders', 'id int!, buyer int', {
    primaryKey: ['id'],
    foreignKeys: [{ fields: ['buyer'], parent: { schema: 'public', name: 'customers' }, parentFields: ['id'] }],
  }),
  table('public.changes', 'id int!, op text, at timestamptz, note text'),
  recordedQuery('sales', SQL, 'who text, id int'),
];
const CATALOG = `${entries(`public.customers: { fields: { card: false, email: { as: mail } } }
public.orders: {}
public.changes: { mergeStrategy: append, watermark: at, fields: { note: { mask: blank } } }
sales: { sql: ${JSON.stringify(SQL)} }`)}
replications:
  feed: { schema: shop, timestampField: at, changeField: op, tables: { changes: { candidateKey: [id] } } }
workspaces:
  qa:
    schemas: { qa: { shop: [customers, orders] } }
    subset: true
    masks: { customers.email: email }
batches:
  out:
    steps: [{ publish: shop.customers, to: 's3://me:hush@bucket/c.csv?key=hush' }]
`;
const CUSTOMERS = { object: 'shop.public.customers' };

function draw(focus: LineageFocus, text = CATALOG, tables = TABLES): Lineage {
  const { catalog, analysis } = analyse({ 'main.catalog.yaml': text }, { shop: tables });
  return lineageOf({ catalog, ...analysis }, focus);
}

function edges({ nodes, edges }: Lineage): string[] {
  const label = (id: string) => nodes.find((node) => node.id === id)?.label;
  return edges.map(({ from, to }) => `${label(from)} > ${label(to)}`).sort();
}

function trace(object: string, field: string, text = CATALOG): string[] {
  const { nodes } = draw({ object }, text);
  const traced = traceField(nodes, { node: objectNodeId(object), field });
  return nodes
    .flatMap(({ id, label }) =>
      (traced.get(id) ?? []).map((it) => `${label}: ${it.name} ${it.disabled ? 'disabled' : (it.mask ?? '')}`.trim()),
    )
    .sort();
}

describe('lineage', () => {
  before(() => loadFilterParser());

  it('marks the nodes that an error stops, and no others', () => {
    const stopped = (text: string) =>
      draw(CUSTOMERS, `${text}settings: { maskSecret: '\${SECRET}' }`)
        .nodes.flatMap(({ label, error }) => (error === undefined ? [] : label))
        .sort();
    assert.deepEqual(stopped(CATALOG.replace('me:hush@bucket/c.csv?key=hush', 'bucket/c.csv')), []);
    assert.ok(stopped(CATALOG.replace('customers.email: email', 'customers.email: emial')).includes('qa.customers'));
    const revealing = stopped(CATALOG.replace('card: false', 'name: false'));
    assert.deepEqual([revealing.includes('shop.sales'), revealing.includes('shop.customers')], [true, false]);
  });

  it('draws all that an object leads to, and no credentials', () => {
    const lineage = draw(CUSTOMERS);
    assert.deepEqual(edges(lineage), [
      'public.customers > qa.customers',
      'public.customers > sales',
      'public.customers > shop.customers',
      'sales > shop.sales',
      'shop.customers > s3://bucket/c.csv',
    ]);
    assert.doesNotMatch(JSON.stringify(lineage), /hush/);
  });

  it('draws the tables that a query reads, and not where else they go', () => {
    assert.deepEqual(edges(draw({ object: 'shop.sales' })), [
      'public.customers > sales',
      'public.orders > sales',
      'sales > shop.sales',
    ]);
  });

  it('follows a field through names, masks, queries and merges', () => {
    assert.deepEqual(trace(CUSTOMERS.object, 'email'), [
      'public.customers: email',
      'qa.customers: email email',
      's3://bucket/c.csv: mail',
      'shop.customers: mail',
    ]);
    assert.equal(trace(CUSTOMERS.object, 'card').filter((it) => it.endsWith('disabled')).length, 3);
    assert.ok(trace(CUSTOMERS.object, 'name').includes('shop.sales: who'));
    assert.ok(trace('shop.public.changes', 'note').includes('shop.changes_merge: note blank'));
  });

  it('feeds a workspace that reads the target from the table', () => {
    const text = CATALOG.replace('subset: true', 'readFrom: target');
    assert.deepEqual(edges(draw({ workspace: 'qa' }, text)).slice(2), [
      'shop.customers > qa.customers',
      'shop.orders > qa.orders',
    ]);
    assert.ok(trace(CUSTOMERS.object, 'email', text).includes('qa.customers: email email'));
  });

  it('draws around a batch and a replication, and nothing for a name that has gone', () => {
    assert.equal(draw({ batch: 'out' }).nodes.length, 3);
    assert.deepEqual(edges(draw({ replication: 'feed', table: 'changes' })), [
      'public.changes > shop.changes',
      'shop.changes > shop.changes_merge',
    ]);
    assert.deepEqual(draw({ object: 'shop.public.gone' }).nodes, []);
  });

  it("draws a subset's references", () => {
    const lineage = draw({ workspace: 'qa', references: true });
    assert.deepEqual([edges(lineage), lineage.edges[0]?.label], [['qa.customers > qa.orders'], 'buyer']);
  });

  it('draws a bounded part of 3,000 objects, and counts the rest', () => {
    const many = Array.from({ length: 3000 }, (_, at) => table(`public.t${at}`, 'id int'));
    const { nodes, omitted } = draw({}, entries('public.*: {}'), many);
    assert.deepEqual([nodes.length, omitted], [MAX_NODES, 6000 - MAX_NODES]);
    assert.equal(draw({ object: 'shop.public.t2999' }, entries('public.*: {}'), many).nodes.length, 2);
  });
});
