import assert from 'node:assert/strict';
import { stringify } from 'yaml';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { analyse } from '../../support/marked-catalog';

const field = (name, targetType, nullable = true) => ({ name, type: targetType, targetType, nullable });
const TABLES = [
  {
    schema: 'public',
    name: 'people',
    kind: 'table',
    primaryKey: ['id'],
    uniqueKeys: [['code']],
    fields: [
      field('id', 'integer', false),
      field('code', 'character varying(20)'),
      field('nick', 'character varying(5)', false),
      field('at', 'date'),
    ],
  },
  {
    schema: 'public',
    name: 'notes',
    kind: 'table',
    foreignKeys: [{ fields: ['code'], parent: { schema: 'public', name: 'people' }, parentFields: ['code'] }],
    fields: [field('code', 'text'), field('owner', 'integer'), field('kind', 'text')],
  },
];

function analysed({ people = {}, notes = {}, source = {}, qa = undefined }) {
  const workspaces = qa && { qa: { schemas: { box: { shop: ['*'] } }, ...qa } };
  const sources = { shop: { ...source, objects: { people, notes } } };
  const catalog = { connections: { shop: 'embedded:shop' }, settings: { maskSecret: '${S}' }, sources, workspaces };
  return analyse({ 'a.catalog.yaml': stringify(catalog) }, { shop: TABLES }).analysis;
}

const masked = (masks) => ({
  fields: Object.fromEntries(Object.entries(masks).map(([name, mask]) => [name, { mask }])),
});
const SAMPLE = [{ tables: ['people'], percent: 5 }];

describe('the checks of masks and subsets', () => {
  before(loadFilterParser);

  for (const [message, catalog] of [
    [/people.id can't have the mask `email`: it is read as `integer`/, { people: masked({ id: 'email' }) }],
    [/holds 5 characters, and the mask needs 7/, { people: masked({ nick: 'firstName' }) }],
    [/holds 5 characters, and the mask needs 6/, { people: masked({ nick: { value: 'hidden' } }) }],
    [/`soon` is no `date`/, { people: masked({ at: { value: 'soon' } }) }],
    [/can't be NULL/, { people: masked({ nick: 'blank' }) }],
    [/in a unique key/, { people: masked({ code: 'scramble' }) }],
    [/is the watermark/, { people: { watermark: 'at', ...masked({ at: 'shiftDate' }) } }],
    [/would mask nothing/, { people: masked({ nick: {} }) }],
    [/`nik` matches no field.*`nick`/, { source: { defaults: masked({ nik: 'scramble' }) } }],
    [
      /notes.code refers to people.code, but their masks differ/,
      { people: masked({ code: 'hash' }), notes: masked({ code: 'none' }) },
    ],
    [/notes.code refers to people.code, but their masks differ/, { qa: { masks: { 'notes.code': 'hash' } } }],
    [/`\*.nik` matches no field.*`\*.nick`/, { qa: { masks: { '*.nik': 'scramble' } } }],
    [/people.at can't have the mask `permute`/, { qa: { masks: { 'people.at': 'permute' } } }],
    [/Set `subset: true`/, { qa: { tableFilters: SAMPLE } }],
    [/under `whole`, and has a table filter/, { qa: { subset: true, whole: ['people'], tableFilters: SAMPLE } }],
    [/no table `poeple`/, { qa: { subset: true, whole: ['poeple'] } }],
    [/no object `poeple`/, { source: { references: [{ from: 'notes', fields: 'owner', to: 'poeple' }] } }],
    [/no field `ownr` in notes/, { source: { references: [{ from: 'notes', fields: 'ownr', to: 'people' }] } }],
    [
      /no field `knd`/,
      { source: { references: [{ from: 'notes', fields: 'owner', to: 'people', where: 'knd = 1' }] } },
    ],
    [
      /does not match \(owner, kind\)/,
      { source: { references: [{ from: 'notes', fields: ['owner', 'kind'], to: 'people' }] } },
    ],
    [/needs `from`, `fields` and `to`/, { source: { references: [{ from: 'notes', fields: 'owner' }] } }],
  ]) {
    it(`find ${message.source}`, () => {
      const found = analysed(catalog).diagnostics;
      assert.deepEqual(
        found.map(({ severity }) => severity),
        ['error'],
        JSON.stringify(found),
      );
      assert.match(found[0].message, message);
    });
  }

  it("give a key's mask to the fields that refer to it, with the key's length", () => {
    const source = { references: [{ from: 'notes', fields: 'owner', to: 'people' }] };
    const { diagnostics, objects } = analysed({ source, people: masked({ id: 'permute', code: 'hash' }) });
    assert.deepEqual(diagnostics, []);
    const masks = objects.get('shop')[1].fields.map(({ mask }) => mask && [mask.kind, mask.length, mask.through]);
    assert.deepEqual(masks, [['hash', 20, 'people.code'], ['permute', undefined, 'people.id'], undefined]);
  });
});
