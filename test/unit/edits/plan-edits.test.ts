import assert from 'node:assert/strict';
import { analyseCatalog } from '../../../server/src/catalog/analyse-catalog';
import type { SourceMetadata } from '../../../server/src/catalog/metadata/metadata';
import { parseCatalog } from '../../../server/src/catalog/parse-catalog';
import { planEdits } from '../../../server/src/language/edits/plan-edits';
import type { CatalogChange, SettingValue } from '../../../server/src/protocol/edits';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';

const FIELDS = ['id', 'card', 'null', '*', 'a.b #c'];
const NAMES = ['a', 'b', 'c', 'd', 'log_1', 'x.y*', '<img: #>'];

function open(text: string, names = NAMES) {
  const fields = FIELDS.map((name) => ({ name, type: 'text', targetType: 'text', nullable: true }));
  const metadata: SourceMetadata = {
    kind: 'postgres',
    objects: names.map((name) => ({ schema: 'p', name, kind: 'table', fields })),
  };
  const catalog = parseCatalog([{ name: 'a.catalog.yaml', text }]);
  const analysis = analyseCatalog(catalog, new Map([['s', metadata]]));
  return { catalog, analysis, objects: analysis.objects.get('s') ?? [] };
}

function edit(text: string, changes: CatalogChange[], names = NAMES) {
  const { catalog, analysis } = open(text, names);
  let [result, offset] = ['', 0];
  for (const each of planEdits(catalog, analysis, changes)) {
    result += text.slice(offset, each.start) + each.text;
    offset = each.end;
  }
  return result + text.slice(offset);
}

function set(object: string, setting: string[], value?: SettingValue): CatalogChange {
  return { kind: 'object', source: 's', object, setting, value };
}

function effective(text: string) {
  const all: Record<string, unknown> = {};
  for (const { name, enabled, description, options, fields } of open(text).objects) {
    all[`${name}/enabled`] = enabled;
    all[`${name}/description`] = description;
    all[`${name}/options/rowSecurity`] = options.rowSecurity;
    for (const field of fields) {
      all[`${name}/fields/${field.metadata.name}/enabled`] = field.enabled;
      all[`${name}/fields/${field.metadata.name}/description`] = field.description;
    }
  }
  return all;
}

const BODIES = [
  '',
  ' # note1',
  ' {}',
  ' null',
  ' { enabled: false, description: x } # note2',
  ' { fields: { "*": false, id: true }, options: { rowSecurity: accept } }',
  ' { fields: null, options: null }',
  ' {\n>description: x, # note3\n>enabled: no,\n>}',
  '\n># note4\n>description: | # note5\n>  one\n>  two\n>enabled: false # note6',
  '\n>fields: # note7\n>  card: false # note8\n>  ID:\n>    description: y # note9',
  '\n>fields:\n>  card:\n>  id: { enabled: false }\n>description:',
];
const BORROWED = [' *base', '\n><<: *base\n>description: own', ' { <<: [*base] }'];
const TEXTS = ['plain', 'null', '', ' a', 'a #b', 'a: b', '*x', '"q"', "it's\ntwo\n", '[a, b]', '007', 'é\u2028'];

describe('planning edits', () => {
  before(loadFilterParser);

  it('changes only the settings asked for, and no comment, in any style', () => {
    let seed = 7;
    const pick = <T>(items: T[]) => items[(seed = (seed * 48271) % 2147483647) % items.length] as T;
    for (let round = 0; round < 60; round++) {
      const step = pick(['  ', '    ']);
      const entry = (key: string, body: string) => `${step.repeat(3)}${key}:${body.replaceAll('>', step.repeat(4))}\n`;
      const entries = [
        entry('a', ` &base${pick(BODIES.slice(4))}`),
        entry('p.b', pick([...BODIES, ...BORROWED])),
        entry(pick(['log_*', '"*"']), pick(BODIES)),
        entry('C', pick([...BODIES, ...BORROWED])),
      ];
      let text = `# note0\nsources:\n${step}s:\n${step}${step}objects:\n${entries.join('')}${pick(['', 'version: 1\n'])}`;
      text = pick([text, text.trimEnd()]).replaceAll('\n', pick(['\n', '\r\n']));
      for (let turn = 0; turn < 4; turn++) {
        const expected = effective(text);
        const changes = pick([[1], [1, 2, 3, 4]]).map(() => {
          const { name } = pick(open(text).objects);
          const [setting, value] = pick<[string[], SettingValue | undefined]>([
            [['enabled'], pick([true, false])],
            [['description'], pick([undefined, pick(TEXTS)])],
            [['options', 'rowSecurity'], pick([undefined, 'accept', 'fail'])],
            [['fields', pick(FIELDS), 'enabled'], pick([true, false])],
            [['fields', pick(FIELDS), 'description'], pick([undefined, pick(TEXTS)])],
          ]);
          expected[[name, ...setting].join('/')] = value;
          return set(name, setting, value);
        });
        const after = edit(text, changes);
        const actual = effective(after);
        const story = `${text}\n${JSON.stringify(changes)}\n${after}`;
        assert.deepEqual(actual, expected, story);
        assert.deepEqual(after.match(/# note\d/g)?.sort(), text.match(/# note\d/g)?.sort(), story);
        text = after;
      }
    }
  }).timeout(60_000);

  it('starts an empty file', () => {
    const change: CatalogChange = { kind: 'key', path: ['connections', 'shop'], value: 'embedded:shop' };
    assert.equal(edit('', [change]), 'connections:\n  shop: embedded:shop\n');
    assert.equal(edit('# mine', [change]), '# mine\nconnections:\n  shop: embedded:shop');
  });

  it('leaves an unlisted object off, and unsets what it would inherit', () => {
    const text = 'sources:\n  s:\n    defaults: { where: id > 1 }\n';
    assert.equal(
      edit(text, [set('s.p.a', ['mergeStrategy'], 'append'), set('s.p.a', ['where'])]),
      `${text}    objects:\n      p.a:\n        mergeStrategy: append\n        enabled: false\n        where: null\n`,
    );
  });

  it('changes 10,000 objects in one call', () => {
    const names = Array.from({ length: 10_000 }, (_, index) => `t${index}`);
    const changes = names.map((name) => set(`s.p.${name}`, ['enabled'], true));
    const text = edit('sources:\n  s:\n', changes, names);
    assert.equal(open(text, names).objects.filter(({ enabled }) => enabled).length, names.length);
  }).timeout(60_000);

  it('refuses broken YAML', () => {
    assert.throws(
      () => edit('a: [', [{ kind: 'key', path: ['target'], value: 'x' }]),
      /a\.catalog\.yaml can't be read/,
    );
  });
});
