import assert from 'node:assert/strict';
import { complete } from '../../../server/src/language/completion/complete';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { edited, MAIN, marked } from '../../support/lsp-marked';
import { entries, SHOP, source, table } from '../../support/marked-catalog';

const TABLES = [
  ...SHOP,
  table('public.odd', 'order int, Full Name text'),
  table('old.odd', 'id int'),
  table('public.q', 'order int, Ab int'),
];
const ORDERS = ['id', 'status', 'größe', 'day', 'at'];
const LATER_KEYS = ['templates', 'workspaces', 'batches', 'notifications'];
const STRATEGIES = ['full', 'incremental', 'fullDedupe', 'direct', 'append', 'history'];

function offered(text, tables = TABLES) {
  const { files, metadata, cursor } = marked(text, tables);
  const { items, incomplete } = complete(files, metadata, cursor);
  const accept = (label) => edited(files, [{ file: MAIN, ...items.find((it) => it.label === label)?.edit }])[MAIN];
  return { labels: items.map(({ label }) => label), accept, incomplete };
}

describe('completion', () => {
  before(loadFilterParser);

  const lists = {
    'keys that are not there yet': [
      'version: 1\n‸\nsources:\n',
      ['connections', 'target', 'parameters', 'settings', 'warehouses', 'replications', ...LATER_KEYS],
    ],
    'keys of an empty file': [
      '‸',
      [
        'version',
        'connections',
        'target',
        'parameters',
        'settings',
        'sources',
        'warehouses',
        'replications',
        ...LATER_KEYS,
      ],
    ],
    levels: [source('level: ‸'), ['managed', 'registered', 'addressed']],
    'level settings': ['settings:\n  levels:\n    ‸', ['lockToManaged', 'default', 'lockDefault', 'sampleProbability']],
    choices: [entries('orders:\n  mergeStrategy: ‸'), STRATEGIES],
    'choices in an open flow map': [entries('orders: { mergeStrategy: ‸\ncustomers:'), STRATEGIES],
    'connections of other files': [{ [MAIN]: 'target: ‸', 'b.catalog.yaml': 'connections: { dw: x }' }, ['dw']],
    'objects not yet listed': [
      entries('public.orders:\n‸'),
      ['customers', 'log_a', 'log_b', 'public.odd', 'old.odd', 'q'],
    ],
    fields: [entries('orders:\n  fields:\n    id: false\n    ‸'), ORDERS.slice(1)],
    'fields under a glob': [entries('log_*:\n  fields: { ‸ }'), ['line', 'at']],
    'fields under defaults, shared ones first': [
      source('defaults:\n  fields:\n    ‸\nobjects:\n  log_a:\n  orders:'),
      ['at', 'line', 'id', 'status', 'größe', 'day'],
    ],
    'watermarks by likelihood': [entries('orders:\n  watermark: ‸'), ['at', 'day', 'id', 'größe']],
    'the rest of a key in an open list': [entries('orders:\n  candidateKey: [id, ‸'), ORDERS.slice(1)],
    'a key in a block list': [entries('orders:\n  candidateKey:\n    - ‸'), ORDERS],
    options: [entries('orders:\n  options:\n    ‸'), ['rowSecurity']],
    "an option's values": [entries('orders:\n  options: { rowSecurity: ‸ }'), ['fail', 'accept']],
    parameters: [
      `parameters: { since: x }\n${entries('orders:\n  where: at > $‸')}`,
      ['$since', '$run_date', '$run_time'],
    ],
    'nothing in a SQL string': [entries("orders:\n  where: status = 'a‸'"), []],
    'nothing in a comment': [entries('orders:\n  watermark: at # ‸'), []],
    'nothing for a new name': ['connections:\n  ‸', []],
    'values below a broken line': [entries('customers: "a" b\norders:\n  mergeStrategy: ‸'), STRATEGIES],
    'values above a broken line': [entries('orders:\n  mergeStrategy: ‸\ncustomers: a: b'), STRATEGIES],
    'values below an open bracket': [
      entries('customers:\n  candidateKey: [id\norders:\n  mergeStrategy: ‸'),
      STRATEGIES,
    ],
    'values below an empty open bracket': [entries('customers: [\norders:\n  mergeStrategy: ‸'), STRATEGIES],
    'values below an open quote': [entries('customers:\n  where: "id\norders:\n  mergeStrategy: ‸'), STRATEGIES],
  };
  for (const [name, [text, labels]] of Object.entries(lists)) {
    it(`offers ${name}`, () => assert.deepEqual(offered(text).labels, labels));
  }

  const edits = [
    ['orders:\n  mer‸\n  where: id > 1', 'mergeStrategy', 'orders:\n  mergeStrategy: \n  where: id > 1'],
    ['orders:\n  wa‸ter: at # why', 'watermark', 'orders:\n  watermark: at # why'],
    ['orders: { table: t, fi‸ }', 'fields', 'orders: { table: t, fields:  }'],
    ['"ord‸', 'orders', '"orders":'],
    ['public.or‸', 'public.orders', 'public.orders:'],
    ['orders:\n  where: id > 1 and gr‸ > 2', 'größe', 'orders:\n  where: id > 1 and größe > 2'],
    ['orders:\n  where: >\n    id > 1\n    and st‸', 'status', 'orders:\n  where: >\n    id > 1\n    and status'],
    ['orders:\n  where: id > 1\n    and st‸', 'status', 'orders:\n  where: id > 1\n    and status'],
    ['q:\n  where: 1 < or‸', 'order', 'q:\n  where: 1 < "order"'],
    ['q:\n  where: 1 < "A‸"', 'Ab', 'q:\n  where: 1 < "Ab"'],
    ['q:\n  where: "1 < a‸"', 'Ab', 'q:\n  where: "1 < \\"Ab\\""'],
    ["public.odd:\n  where: fu‸ = 'x'", 'Full Name', `public.odd:\n  where: '"Full Name" = ''x'''`],
  ];
  for (const [before, label, after] of edits) {
    it(`writes ${label} into ${JSON.stringify(before)}`, () => {
      for (const end of ['\n', '\r\n']) {
        assert.equal(
          offered(entries(before).replaceAll('\n', end)).accept(label),
          entries(after).replaceAll('\n', end),
        );
      }
    });
  }

  it('narrows a long list by what is typed, and asks to be called again', () => {
    const many = Array.from({ length: 2000 }, (_, at) => table(`public.t${at}`, 'id int'));
    const { labels, incomplete } = offered(entries('t199‸'), many);
    assert.deepEqual([labels.length, labels[0], incomplete], [11, 't199', true]);
  });

  it('replaces text around the cursor and on its line, in every prefix of a catalog', () => {
    const text = entries(
      `orders: { candidateKey: [id], where: "status = 'a'" }\n"log_*":\n  where: |\n    at > $x # c`,
    );
    for (let end = 0; end <= text.length; end++) {
      const { files, metadata, cursor } = marked(`${text.slice(0, end)}‸`);
      for (const { edit } of complete(files, metadata, cursor).items) {
        assert.ok(edit.start <= end && edit.end === end && !text.slice(edit.start, end).includes('\n'), `at ${end}`);
      }
    }
  });
});
