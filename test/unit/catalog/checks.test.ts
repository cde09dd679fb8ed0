import assert from 'node:assert/strict';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { check, entries, SHOP, source, table } from '../../support/marked-catalog';

const only = (...input) => check(...input).diagnostics[0];
const LOGS = ['shop.public.log_a', 'shop.public.log_b'];

describe('catalog checks', () => {
  before(loadFilterParser);

  it('suggest the key that was meant, and block what it stands in', () => {
    const found = only(entries('orders:\nlog_*: { «unknown-key|feilds»: { line: false } }'));
    assert.match(found.message, /Did you mean `fields`/);
    assert.deepEqual(found.scope, { source: 'shop', objects: LOGS });
    assert.deepEqual(only(source('defaults: { «unknown-key|x»: 1 }\nobjects: { log_*: }')).scope.objects, LOGS);
    assert.deepEqual(only(source('«unknown-key|constructor»: 1')).scope, { source: 'shop' });
    assert.deepEqual(only('«unknown-key|source»: {}').scope, {});
  });

  it('refuse each bad value at its own place', () => {
    check(
      entries(`orders:
  enabled: «invalid-value|maybe»
  lookback: «invalid-value|5 weeks»
  maxDeletePercent: «invalid-value|101»
  rejectionThreshold: «invalid-value|-1»
  candidateKey: [id, «invalid-value|[x]»]
  table: «invalid-value|""»
  fields:
    status: { type: «invalid-value|text not null», «unknown-key|typ»: text }
    «invalid-value|day»:
customers: «invalid-value|false»
log_a: { fields: «invalid-value|[line]», candidateKey: «invalid-value|[]» }
«invalid-value|a.b.c»:`),
    );
    check(source('timezone: «invalid-value|Mars/Olympus»\ndrift: «invalid-value|off»'));
    check('connections: { a: embedded:a }\nsources: { «invalid-value|../a»: { connection: a } }');
    check('«invalid-value|[a]»');
    assert.match(only(entries('orders: { mergeStrategy: «invalid-value|apend» }')).message, /Did you mean `append`/);
    assert.deepEqual(only('parameters: { «invalid-value|run_date»: 1 }').scope, { parameter: 'run_date' });
  });

  it("know the connector's options", () => {
    check(entries('orders: { options: { rowSecurity: «invalid-value|skip», «unknown-key|delimiter»: x } }'), {});
  });

  it('check connections and the target', () => {
    assert.deepEqual(only('sources: { «unknown-connection|shop»: }').scope, { source: 'shop' });
    assert.deepEqual(only('target: «unknown-connection|lake»').scope, {});
    assert.deepEqual(only('connections: { a: «invalid-value|nonsense» }').scope, { connection: 'a' });
    check(
      'connections:\n  a: postgres://u:«plain-password|secret»@h/d\n  b: postgres://u:${P}@h/d\n  c: ${URL}\ntarget: c',
    );
  });

  it('let an entry that matches nothing block nothing', () => {
    const found = only(entries('«unknown-object|public.ordres»:'));
    assert.match(found.message, /Did you mean `public.orders`/);
    assert.deepEqual(found.scope, { source: 'shop', objects: [] });
    assert.equal(only(entries('«unknown-object|tmp_*»:')).severity, 'warning');
  });

  it('find unknown fields', () => {
    check(
      entries(
        'orders: { watermark: «unknown-field|a», candidateKey: [id, «unknown-field|b»], fields: { «unknown-field|c»: false } }',
      ),
    );
    check(entries('orders: { enabled: false, watermark: gone }'));
  });

  it('hold an inherited watermark only against the objects that use it', () => {
    check(source('defaults: { watermark: day }\nobjects: { "*": }'));
    const found = only(
      source('defaults: { watermark: «unknown-field|day» }\nobjects: { "*": , log_*: { mergeStrategy: append } }'),
    );
    assert.deepEqual(found.scope.objects, LOGS);
    assert.match(found.message, /in public.log_a and public.log_b\./);
  });

  it('ask for a key where the strategy needs one', () => {
    check(
      entries('log_a: { mergeStrategy: «missing-key|direct» }\nlog_b: { loadStrategy: «missing-key|incremental» }'),
    );
    check(entries('log_a: { mergeStrategy: direct, candidateKey: line }\nlog_b: { mergeStrategy: append }'));
  });

  it('ask for a watermark, also before there is metadata where that is certain', () => {
    for (const tables of [{ shop: SHOP }, {}]) {
      check(entries('orders: { mergeStrategy: «missing-watermark|incremental» }\nlog_*: { watermark: at }'), tables);
      check(entries('orders: { mergeStrategy: fullDedupe }\no*: { watermark: at }'), tables);
    }
  });

  it('check the kinds of watermark and lookback', () => {
    check(entries('orders: { watermark: «watermark-type|status» }'));
    check(
      entries(
        'orders: { watermark: at, lookback: «lookback-type|5» }\ncustomers: { watermark: id, lookback: «lookback-type|5m» }',
      ),
    );
  });

  it('never drop a key or watermark silently when its field is disabled', () => {
    check(
      entries(
        'orders: { candidateKey: «disabled-field|day», watermark: «disabled-field|at», fields: { day: false, at: false } }',
      ),
    );
    const without = (strategy) =>
      entries(`orders: { mergeStrategy: ${strategy}, fields: { «disabled-field|id»: false } }`);
    assert.equal(only(without('direct')).severity, 'error');
    const { diagnostics, object } = check(without('full'));
    assert.deepEqual([diagnostics[0].severity, object('orders').key], ['warning', []]);
    check(entries('orders: { mergeStrategy: append, fields: { id: false } }'));
  });

  it('refuse an object with no field left', () => {
    check(entries('«no-fields|orders»: { fields: { "*": false } }'));
  });

  it('hint that variations do nothing', () => {
    assert.equal(only(entries('orders: { «no-effect|variations»: [{ a: 1 }] }')).severity, 'hint');
  });

  it('find objects that would share a table', () => {
    const shop = [table('a.items', 'id int'), table('b.items', 'id int')];
    assert.deepEqual(only(entries('«target-collision|"*"»:'), { shop }).scope.objects, [
      'shop.a.items',
      'shop.b.items',
    ]);
    check(entries('"*":\nb.items: { table: b_items }'), { shop });
    const long = 'n'.repeat(63);
    check(entries(`orders: { table: «target-collision|${long}1» }\nlog_a: { table: «target-collision|${long}2» }`));
    const other = '  other: { connection: shop, schema: shop, objects: { «target-collision|orders»: } }';
    check(entries('«target-collision|orders»:') + other, { shop: SHOP, other: SHOP });
  });

  it('refuse to load a table onto itself, or into a reserved schema', () => {
    check(`target: shop\n${source('schema: public\nobjects: { «target-collision|orders»: }')}`);
    assert.deepEqual(only(source('schema: «target-collision|_tidemark»')).scope, { source: 'shop' });
  });

  it('find fields that would share a column', () => {
    const long = 'n'.repeat(63);
    const shop = [
      table('s.a', '_loaded_at date, _loaded_at_ int'),
      table('s.b', '_rowhash text, _rowhash_ text'),
      table('s.c', `${long}1 int, ${long}2 int`),
    ];
    check(entries('«target-collision|a»:\n«target-collision|b»: { mergeStrategy: append }\n«target-collision|c»:'), {
      shop,
    });
    check(entries(`a: { fields: { _loaded_at: false } }\nb:\nc: { fields: { ${long}2: false } }`), { shop });
  });
});
