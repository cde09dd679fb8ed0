import assert from 'node:assert/strict';
import fc from 'fast-check';
import { analyseCatalog } from '../../../server/src/catalog/analyse-catalog';
import { parseCatalog } from '../../../server/src/catalog/parse-catalog';
import { UnchangedEntries } from '../../../server/src/catalog/sources/unchanged-entries';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { table } from '../../support/marked-catalog';

const NAMES = ['a', 'b', 'c'];
const foreignKeys = [{ fields: ['a_id'], parent: { schema: 'public', name: 'a' }, parentFields: ['id'] }];
const objects = NAMES.map((name) =>
  table(`public.${name}`, 'id int, a_id int, at timestamptz', { primaryKey: ['id'], foreignKeys }),
);
const metadata = new Map([['shop', { kind: 'postgres', objects }]]);

const SETTINGS = [
  ...['', '', '', 'enabled: false', 'table: b', 'tabel: x', 'level: registered', 'mergeStrategy: incremental'],
  ...[
    'watermark: a_id',
    'watermark: nope',
    'where: id > $least',
    'where: id >',
    `where: id = 'x #y'`,
    `where: at = '$least'`,
  ],
  ...[
    'where: id in (select no from b)',
    'fields: { id: { mask: permute } }',
    'checks: [{ notNull: at }]',
    'checks: []',
  ],
  ...[
    'checks: [{ severity: error }]',
    'fields: { gone: null }',
    'options: { x: y }',
    'variations: 1',
    'where: &w id > 1',
    'where: *w',
  ],
];
const PLACES = [
  ...NAMES.map(() => SETTINGS),
  ['', 'parameters: { least: 1 }', 'settings: { maskSecret: "${S}" }'],
  ['', 'defaults: { mergeStrategy: append }', 'naming: snake_case'],
  ['c', 'public.b', 'd', '"*"'],
];

function textOf([a, b, c, top, source, third]: string[]): string {
  const entries = [
    ['a', a],
    ['b', b],
    [third, c],
  ].map(([name, line]) => `      ${name}:\n        ${line}\n`);
  return `connections: { shop: embedded:shop }\n${top}\nsources:\n  shop:\n    ${source}\n    objects:\n${entries.join('')}`;
}

describe('an analysis that passes over unchanged entries', () => {
  before(loadFilterParser);

  it('gives what a whole one does, after any edits', () => {
    let passedOver = 0;
    const edit = fc.tuple(fc.nat(PLACES.length - 1), fc.nat(100));
    const agrees = (edits: [number, number][]) => {
      const chosen = PLACES.map(([first]) => first);
      let last: UnchangedEntries | undefined;
      for (const [place, choice] of edits) {
        chosen[place] = PLACES[place][choice % PLACES[place].length];
        const catalog = parseCatalog([{ name: 'a.catalog.yaml', text: textOf(chosen) }]);
        last = new UnchangedEntries(catalog, metadata, last);
        assert.deepEqual(analyseCatalog(catalog, metadata, last), analyseCatalog(catalog, metadata), textOf(chosen));
        passedOver += last.values.size;
      }
    };
    fc.assert(fc.property(fc.array(edit, { minLength: 8, maxLength: 12 }), agrees), { seed: 19, numRuns: 150 });
    assert.ok(passedOver > 300, String(passedOver));
  }).timeout(60_000);
});
