import assert from 'node:assert/strict';
import { analyseCatalog } from '../../../server/src/catalog/analyse-catalog';
import type { SourceMetadata } from '../../../server/src/catalog/metadata/metadata';
import { parseCatalog } from '../../../server/src/catalog/parse-catalog';
import { planEdits } from '../../../server/src/language/edits/plan-edits';
import type { CatalogChange, SettingValue } from '../../../server/src/protocol/edits';

const OBJECTS = 'sources:\n  s:\n    objects:\n';
const fields = ['id', 'card'].map((name) => ({ name, type: 'text', targetType: 'text', nullable: true }));
const metadata: SourceMetadata = {
  kind: 'postgres',
  objects: ['a', 'b'].map((name) => ({ schema: 'p', name, kind: 'table', fields })),
};

function edit(texts: string[], ...changes: CatalogChange[]) {
  const files = texts.map((text, index) => ({ name: `${index}.catalog.yaml`, text }));
  const catalog = parseCatalog(files);
  const edits = planEdits(catalog, analyseCatalog(catalog, new Map([['s', metadata]])), changes);
  return files.map(({ name, text }) =>
    edits
      .filter(({ file }) => file === name)
      .reduceRight((result, each) => result.slice(0, each.start) + each.text + result.slice(each.end), text),
  );
}

function key(path: string, value?: SettingValue): CatalogChange {
  return { kind: 'key', path: path.split('/'), value };
}

function setting(object: string, path: string, value?: SettingValue): CatalogChange {
  return { kind: 'object', source: 's', object: `s.p.${object}`, setting: path.split('/'), value };
}

describe('edits to the files of a catalog', () => {
  it('writes each change in the file that has its section', () => {
    assert.deepEqual(
      edit(
        ['connections:\n  s: x\n', `${OBJECTS}      a:\n`],
        setting('b', 'enabled', true),
        key('connections/t', 'y'),
      ),
      ['connections:\n  s: x\n  t: y\n', `${OBJECTS}      a:\n      p.b: {}\n`],
    );
  });

  it('removes a key from every file that has it', () => {
    const texts = [`${OBJECTS}      a:\n`, `${OBJECTS}      b:\n`];
    assert.deepEqual(edit(texts, key('sources/s')), ['sources:\n', 'sources:\n']);
  });

  it('keeps what an alias took from a removed key', () => {
    const text = `${OBJECTS}      a: &x\n        table: t\n      b: *x\n`;
    assert.deepEqual(edit([text], key('sources/s/objects/a')), [`${OBJECTS}      b: { table: t }\n`]);
  });

  it('leaves no gap where an unfinished last line is removed', () => {
    assert.deepEqual(
      edit(['parameters:\n  a: 1\n  b: 2'], key('parameters/b'), key('parameters/c', '3'), key('target', 't')),
      ['parameters:\n  a: 1\n  c: 3\ntarget: t\n'],
    );
  });

  it('writes before the end marker of an empty document', () => {
    assert.deepEqual(edit(['---\n# mine\n...\n'], key('target', 't')), ['---\n# mine\ntarget: t\n...\n']);
  });

  it('refuses to overwrite a list or a value that stands where a map belongs', () => {
    const cases: [string, CatalogChange, string][] = [
      [`${OBJECTS}      - a\n`, setting('b', 'enabled', true), 'objects'],
      [`${OBJECTS}      a: false\n`, setting('a', 'table', 't'), 'a'],
      [`${OBJECTS}      a:\n        fields: [id]\n`, setting('a', 'fields/card/enabled', false), 'fields'],
      ['connections: embedded:s\n', key('connections/t', 'x'), 'connections'],
    ];
    for (const [text, change, name] of cases) {
      assert.throws(() => edit([text], change), new RegExp(`"${name}" in 0.catalog.yaml is not a map`));
    }
  });
});
