import assert from 'node:assert/strict';
import { runLenses } from '../../../server/src/language/annotations';
import { complete } from '../../../server/src/language/completion/complete';
import { batchChanges } from '../../../server/src/language/edits/batch-changes';
import { planEdits } from '../../../server/src/language/edits/plan-edits';
import { hover } from '../../../server/src/language/hover/hover';
import { definitions } from '../../../server/src/language/names/navigation';
import { rename, renameTarget } from '../../../server/src/language/names/rename';
import { outline } from '../../../server/src/language/outline';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { bracketed, edited, MAIN, marked } from '../../support/lsp-marked';
import { entries } from '../../support/marked-catalog';

const HEAD = `${entries('orders: { where: id > 0 }\ncustomers:\nlog_a:')}templates:\n  day: { parameters: { since: 1 } }\n`;
const SCHEMAS = 'schemas: { s: { shop: [orders, customers] } }';
const workspace = (lines) => `${HEAD}workspaces:\n  qa:\n${lines.replace(/^/gm, '    ')}\n`;
const qa = (lines) => workspace(`${SCHEMAS}\n${lines}`);
const batch = (lines) => `${qa('template: day')}batches:\n  b:\n${lines.replace(/^/gm, '    ')}\n`;
const steps = (lines) => batch(`steps:\n${lines.replace(/^/gm, '  ')}`);
const BUILT_IN = ['$run_date', '$run_time'];

function offered(text) {
  const { files, metadata, cursor } = marked(text);
  return complete(files, metadata, cursor).items;
}

function shown(text) {
  const known = marked(text);
  return hover(known, known.cursor)?.markdown.replaceAll('\\', '') ?? '';
}

/** Renames at the cursor, and expects just what is between `«` and `»` to change. */
function renames(text, name) {
  const { files, catalog, cursor } = marked(text);
  const target = renameTarget(catalog, cursor);
  assert.ok(target);
  assert.equal(edited(files, rename(catalog, target, name))[MAIN], text.replace(/«[^»]*»/g, name));
}

describe('workspaces and batches in the editor', () => {
  before(loadFilterParser);

  const lists = {
    sources: [workspace('schemas:\n  s:\n    ‸'), ['shop']],
    'enabled objects': [workspace('schemas: { s: { shop: [orders, ‸'), ['customers', 'log_a']],
    templates: [qa('template: ‸'), ['day']],
    tables: [qa('tableFilters:\n  - { filter: id = 1, tables: [‸'), ['orders', 'customers']],
    'the keys of a new table filter': [qa('tableFilters:\n  - ‸'), ['id', 'filter', 'tables', 'percent', 'limit']],
    'the fields of all tables, the shared ones first': [
      qa('template: day\nglobalFilter: ‸'),
      ['id', 'at', 'status', 'größe', 'day', 'name', 'email', 'card', '$since', ...BUILT_IN],
    ],
    "the fields of a table filter's tables": [
      qa('tableFilters:\n  - tables: [customers]\n    filter: ‸'),
      ['id', 'name', 'email', 'card', 'at', ...BUILT_IN],
    ],
    'parameters to give a value': [qa('globalFilter: id = $n\nparameters: { ‸ }'), ['since', 'n']],
    "a step's parameters": [
      steps('- populate: qa\n  parameters: { N: 1 }\n  globalFilter: id = $‸'),
      ['$since', '$N', ...BUILT_IN],
    ],
    workspaces: [steps('- populate: ‸'), ['qa']],
    selectors: [steps('- load: ‸'), ['shop', 'shop.public.customers', 'shop.public.orders', 'shop.public.log_a']],
    "the options of a step's command": [steps('- verify: shop\n  ‸'), ['continueOnError', 'parameters', 'settled']],
  };
  for (const [name, [text, labels]] of Object.entries(lists)) {
    it(`completes ${name}`, () =>
      assert.deepEqual(
        offered(text).map(({ label }) => label),
        labels,
      ));
  }

  it("writes the colon after a step's first key", () =>
    assert.equal(offered(steps('- lo‸')).find(({ label }) => label === 'load')?.edit.text, 'load: '));

  it("shows a table's effective filter", () => {
    const filters = 'globalFilter: at is null\ntableFilters: [{ filter: id = 1, tables: [orders] }]';
    assert.match(shown(qa(filters.replace('[or', '[o‸r'))), /filter: \(id > 0\) and \(id = 1\)$/);
    assert.match(shown(qa(filters).replace(', cus', ', c‸us')), /filter: at is null$/);
    assert.match(shown(steps('- { populate: q‸a, globalFilter: name is null }')), /customers \| name is null/);
  });

  it('shows fields and parameters in a filter', () => {
    assert.match(shown(qa('globalFilter: [id = 1, st‸atus is null]')), /status\*\*: text/);
    assert.match(
      shown(qa('template: day\nparameters: { since: 2 }\nglobalFilter: id = $SI‸NCE')),
      /= 1\s+From the template day/,
    );
  });

  it("shows a schedule's next times in its zone", () => {
    assert.equal(shown(batch('schedule: 0 2‸ * * *\ntimezone: Asia/Tokyo')).match(/ 02:00$/gm)?.length, 5);
    assert.match(shown(batch('schedule: 2999-01-01T00:0‸0Z\ntimezone: Asia/Tokyo')), /2999-01-01 09:00$/);
    assert.match(shown(batch('schedule: 2001-01-01T00:0‸0Z')), /has passed/);
  });

  it("goes from a step to its workspace, and from a filter to a workspace's parameter", () => {
    for (const text of [
      steps('- populate: q‸a').replace('qa:', '«qa»:'),
      qa('parameters: { «n»: 1 }\nglobalFilter: id = $‸N'),
    ]) {
      const { files, catalog, cursor } = marked(text);
      assert.equal(bracketed(files, definitions(catalog, cursor))[MAIN], text.replace('‸', ''));
    }
  });

  it('renames a template and a connection', () => {
    renames('templates: { «d‸ay»: {} }\nworkspaces: { qa: { template: «day» } }', 'week');
    renames('connections: { «b‸ox»: embedded:b }\nworkspaces: { qa: { connection: «box» } }', 'sand');
  });

  it('renames a source under schemas, in tables and in selectors', () =>
    renames(
      `sources: { «sh‸op»: { connection: c, schema: s } }
workspaces:
  qa: { schemas: { q: { «shop»: [shop] } }, hints: [{ tables: [«shop».public.t, shop] }] }
batches: { b: { steps: [extract: «shop», load: [«SHOP».public.t, "«shop».*", "*"], publish: «shop».t, merge: shop] } }`,
      'store',
    ));

  it('refuses a rename that would change what a glob selects', () =>
    assert.throws(() => renames('sources: { «sh‸op»: }\nbatches: { b: { steps: [load: sh*] } }', 'store'), /globs/));

  it('renames a parameter wherever it is given or used', () =>
    renames(
      `templates: { t: { globalFilter: [a = $«n»$] } }
workspaces: { qa: { parameters: { «‸N»: 1 }, tableFilters: [{ filter: a = $«n», tables: n }] } }
batches:
  b:
    steps:
      - { populate: qa, parameters: { «n»: 2 }, additionalParameters: { dynamic_parameters: [{ key: $«n», value: n }] } }
      - { populate: qa, additionalParameters: '{"dynamic_parameters":[{"key":"$«N»$","value":"n"}]}' }`,
      'most',
    ));

  it('outlines steps, and offers to run workspaces and batches', () => {
    const known = marked(steps('- extract: shop\n- { parameters: { a: 1 }, populate: qa }'));
    const names = outline(known.catalog, MAIN)
      .at(-1)
      ?.children[0]?.children.map(({ name }) => name);
    assert.deepEqual(names, ['extract shop', 'populate qa']);
    assert.deepEqual(
      runLenses(known, MAIN).map(({ action, subject }) => [action, subject]),
      [
        ['populate', { workspace: 'qa' }],
        ['populateWorkspace', { workspace: 'qa' }],
        ['runBatch', { batch: 'b' }],
      ],
    );
  });

  it('adds a population to a batch so that it reads back the same', () => {
    const step = {
      workspace: 'qa',
      parameters: { who: "x' or '1'='1", ids: ['1', 'null', ''] },
      globalFilter: ['id in ($ids, 2)'],
      tableFilters: [{ filter: 'name = $who -- a: #b', tables: ['cust*'] }],
      writeMode: 'append' as const,
      fetchSize: 10,
      batchCommitSize: 20,
      rejectionThreshold: 'unlimited' as const,
    };
    const known = marked(steps('- extract: shop'));
    const changes = batchChanges(known.catalog, { batch: 'b', step, schedule: '*/5 * * * *' });
    const read = marked(edited(known.files, planEdits(known.catalog, known, changes))).catalog.batches.get('b');
    assert.equal(read?.schedule, '*/5 * * * *');
    assert.deepEqual(
      read?.steps.map(({ request }) => request),
      [{ sources: ['shop'] }, step],
    );
  });
});
