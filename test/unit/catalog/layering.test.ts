import assert from 'node:assert/strict';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { check, entries, source, table } from '../../support/marked-catalog';

const enabledFields = ({ fields }) => fields.filter(({ enabled }) => enabled).map(({ metadata }) => metadata.name);

function customerFields(inherited, own) {
  const text = source(`defaults: { fields: ${inherited} }\nobjects:\n  customers: { fields: ${own} }`);
  return enabledFields(check(text).object('customers')).join(' ');
}

describe('layered settings', () => {
  before(loadFilterParser);

  it('leave an object off unless an entry matches it', () => {
    const { all } = check(source('defaults: { enabled: true }\nobjects:\n  log_*:\n  log_b: { enabled: false }'));
    assert.deepEqual(
      all.map(({ enabled }) => enabled),
      [false, false, true, false],
    );
  });

  it('apply defaults, then globs, then the exact entry, and remember where each came from', () => {
    const { object } = check(
      source(`defaults: { loadGroup: d, description: d, maxDeletePercent: 10 }
objects:
  log_a: { loadGroup: exact }
  "*": { loadGroup: star, description: star }
  log_*: { description: log }`),
    );
    const { loadGroup, description, maxDeletePercent, origins } = object('log_a');
    assert.deepEqual([loadGroup, description, maxDeletePercent], ['exact', 'log', 10]);
    assert.deepEqual(
      [...origins.settings.values()].map(({ layer }) => layer.key.text),
      ['log_a', 'log_*', 'defaults'],
    );
  });

  it('apply globs in the order of the file names', () => {
    const { object } = check({
      'b.catalog.yaml': 'sources: { shop: { objects: { "*": { loadGroup: b } } } }',
      'a.catalog.yaml': entries('"*":\nlog_*: { loadGroup: a }'),
    });
    assert.equal(object('log_a').loadGroup, 'b');
  });

  it('are unset by null', () => {
    const { object } = check(
      source(`defaults: { where: at is null, rejectionThreshold: Unlimited, options: { rowSecurity: ACCEPT } }
objects:
  orders: { where: null, rejectionThreshold: ~, options: { rowSecurity: null } }
  customers: { options: {} }`),
    );
    const view = ({ where, rejectionThreshold, options }) => [where?.text, rejectionThreshold, options];
    assert.deepEqual(view(object('orders')), [undefined, 0, {}]);
    assert.deepEqual(view(object('customers')), ['at is null', Infinity, { rowSecurity: 'accept' }]);
  });

  it('keep an inherited exclusion unless it is taken back in so many words', () => {
    for (const own of ['{ name: true }', '{ CARD: { description: x } }', '{ "*": true }', '{ c*: null }', '']) {
      assert.equal(customerFields('{ card: false, c*: true, absent: false }', own), 'id name email at', own);
    }
    for (const own of ['{ card: true }', '{ Card: { enabled: true } }', '{ card: null }', 'null']) {
      assert.equal(customerFields('{ card: false }', own), 'id name email card at', own);
    }
  });

  it('make an allow-list of fields with "*"', () => {
    assert.equal(customerFields('{}', '{ id: true, name: { type: text }, "*": false }'), 'id name');
    assert.equal(customerFields('{ "*": false, id: true }', '{ name: { description: x } }'), 'id name');
    assert.equal(customerFields('{ card: { description: x } }', '{ "*": false, id: true }'), 'id');
    assert.equal(customerFields('{ "*": false }', '{ "*": null }'), 'id name email card at');
    assert.equal(customerFields('{ "*a*": false }', '{ at: true }'), 'id at');
  });

  it('let the load strategy follow the merge strategy', () => {
    const loads = ['full', 'incremental', 'fullDedupe', 'direct', 'append'].map(
      (strategy) =>
        check(entries(`orders: { mergeStrategy: ${strategy}, watermark: at }`)).object('orders').loadStrategy,
    );
    assert.deepEqual(loads, ['full', 'incremental', 'full', 'incremental', 'incremental']);
  });

  it('default the key to a unique index only where it admits no NULL', () => {
    const shop = [
      table('s.a', 'x int, y int!', { uniqueKeys: [['x'], ['y']] }),
      table('s.b', 'x int, y int!', { uniqueKeys: [['x', 'y']] }),
    ];
    assert.deepEqual(
      check(entries('"*":'), { shop }).all.map(({ key }) => key),
      [['y'], []],
    );
  });

  it('read the watermark and lookback in the spelling and kind of the source', () => {
    const read = (settings) => {
      const { watermark, lookback } = check(entries(`orders: { mergeStrategy: direct, ${settings} }`)).object('orders');
      return { ...watermark, ...lookback };
    };
    assert.deepEqual(read('watermark: AT, lookback: 5m'), { field: 'at', kind: 'timestamptz', seconds: 300 });
    assert.deepEqual(read('watermark: day, lookback: 0'), { field: 'day', kind: 'date', seconds: 0 });
    assert.deepEqual(read('watermark: id, lookback: 9007199254740993'), {
      field: 'id',
      kind: 'integer',
      count: '9007199254740993',
    });
  });
});
