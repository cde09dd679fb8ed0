import assert from 'node:assert/strict';
import fc from 'fast-check';
import { analyseCatalog } from '../../../server/src/catalog/analyse-catalog';
import { parseCatalog } from '../../../server/src/catalog/parse-catalog';
import { reportDiagnostic } from '../../../server/src/catalog/yaml/positions';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { check, entries, SHOP, source } from '../../support/marked-catalog';

function analyse(text) {
  const catalog = parseCatalog([{ name: 'a.catalog.yaml', text }]);
  return analyseCatalog(catalog, new Map([['shop', { kind: 'postgres', objects: SHOP }]])).diagnostics;
}

describe('catalog files', () => {
  before(loadFilterParser);

  it('keep the text of scalars', () => {
    const { catalog } = check('parameters: { a: 007, b: 9007199254740993, c: 2024-01-01, d: [1.50, no], e: "null" }');
    assert.deepEqual(
      [...catalog.parameters.values()],
      ['007', '9007199254740993', '2024-01-01', ['1.50', 'no'], 'null'],
    );
  });

  it('may be empty', () => {
    for (const text of ['', '\uFEFF', '# nothing\n', '---\n', 'sources:\n']) {
      assert.equal(check(text).catalog.sources.size, 0);
    }
  });

  it('count lines and columns from 1, past a BOM and CRLF', () => {
    const { catalog, diagnostics } = check(
      '\uFEFF«unknown-key|verson»: 1\r\nparameters:\r\n  «invalid-value|1a»: x\r\n',
    );
    const reported = diagnostics.map((found) => reportDiagnostic(catalog, found));
    assert.deepEqual(
      reported.map(({ line, column }) => `${line}:${column}`),
      ['1:1', '3:3'],
    );
  });

  it('follow anchors and merge keys, own keys first', () => {
    const anchors = 'x-a: &a { loadGroup: 1, table: a }\nx-b: &b { loadGroup: 2, description: b }\n';
    const { object } = check(anchors + entries('orders: { table: own, <<: [*a, *b] }\ncustomers: *b'));
    const { table, loadGroup, description } = object('orders');
    assert.deepEqual([table, loadGroup, description, object('customers').loadGroup], ['own', '1', 'b', '2']);
  });

  it('take any spelling of a choice, and a lone value for a list', () => {
    for (const spelling of ['FULL_DEDUPE', 'full dedupe', 'full-dedupe']) {
      const { object } = check(entries(`orders: { mergeStrategy: ${spelling}, watermark: at, candidateKey: status }`));
      assert.deepEqual([object('orders').mergeStrategy, object('orders').key], ['fullDedupe', ['status']]);
    }
    assert.equal(check(entries('orders: { enabled: No }')).object('orders').enabled, false);
  });

  it('get one diagnostic that blocks everything when they are not YAML', () => {
    const broken = [
      'a: [1\nb: 2\n',
      'a:\n\tb: 1',
      'a: 1\n---\nb: 2',
      '*: false',
      'a: "N" = 1',
      'a: ! b',
      'a: &x [*x]',
      '<<: 1',
    ];
    for (const text of broken) {
      assert.deepEqual(
        analyse(text).map(({ code, scope }) => [code, scope]),
        [['yaml-syntax', {}]],
        text,
      );
    }
  });

  it('hide what only follows from a broken file', () => {
    check({ 'a.catalog.yaml': 'connections: «yaml-syntax|*lost»', 'b.catalog.yaml': 'sources: { shop: }' });
  });

  it('never have a password repeated in a message', () => {
    const url = 'postgres://u:hunter2@h/d';
    for (const text of [
      `target: ${url}`,
      `connections: { a:${url} }`,
      `connections: "a" ${url}`,
      `{ a:${url} }`,
      `a: |${url}`,
    ]) {
      const messages = analyse(text).map(({ message }) => message);
      assert.ok(messages.length > 0, text);
      assert.doesNotMatch(messages.join(), /hunter2/);
    }
  });

  it('are refused for a newer version, without a word on their other keys', () => {
    assert.deepEqual(check('version: «newer-version|2»\nnovelty: 1').diagnostics[0].scope, {});
  });

  it('are refused for runaway aliases or nesting', () => {
    const levels = Array.from({ length: 30 }, (_, i) => `x-${i + 1}: &a${i + 1} [*a${i}, *a${i}, *a${i}]`);
    for (const text of [['x-0: &a0 x', ...levels].join('\n'), `a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`]) {
      assert.deepEqual(
        analyse(text).map(({ code }) => code),
        ['file-too-complex'],
      );
    }
  });

  it('merge by key', () => {
    const { object } = check({
      'a.catalog.yaml': `version: 1\n${entries('orders: { table: o }')}`,
      'b.catalog.yml': 'version: 1\nsources: { shop: { objects: { orders: { loadGroup: 2 } } } }',
    });
    assert.deepEqual([object('orders').table, object('orders').loadGroup], ['o', '2']);
  });

  it('may not give a setting twice', () => {
    const { diagnostics } = check({
      'a.catalog.yaml': entries('orders: { «duplicate-key|table»: o }'),
      'b.catalog.yaml': 'sources: { shop: { objects: { orders: { «duplicate-key|table»: p } } } }',
    });
    assert.deepEqual(
      diagnostics.map(({ related }) => related[0].file),
      ['b.catalog.yaml', 'a.catalog.yaml'],
    );
    assert.deepEqual(diagnostics[0].scope, { source: 'shop', objects: ['shop.public.orders'] });
    check(entries('«duplicate-key|orders»: { table: o }\n«duplicate-key|orders»: { loadGroup: 1 }'));
    check(entries('orders: { «duplicate-key|table»: o }\npublic.ORDERS: { «duplicate-key|table»: p, loadGroup: 1 }'));
    check('parameters: { «duplicate-key|day»: 1, «duplicate-key|DAY»: 2 }');
  });

  it('give diagnostics inside the text however they are mangled', () => {
    const valid = source(
      `defaults: &d { fields: { card: false, "*": { type: text } }, options: { rowSecurity: accept } }
objects:
  log_*: { <<: *d, mergeStrategy: append }
  orders:
    candidateKey: [id]
    watermark: at
    lookback: 5m
    where: "status <> 'a' and at > $run_date"`,
    );
    const edit = fc.tuple(fc.nat(valid.length), fc.nat(12), fc.constantFrom(...'\n :-?[]{}"\'*&#|>,~\\', '', 'null'));
    const mangled = fc
      .array(edit, { maxLength: 3 })
      .map((edits) => edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), valid));
    const inside = (text) => analyse(text).every(({ start, end }) => 0 <= start && start <= end && end <= text.length);
    fc.assert(fc.property(mangled, inside), { seed: 1, numRuns: 1500 });
  });
});
