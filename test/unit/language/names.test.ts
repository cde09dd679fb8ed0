import assert from 'node:assert/strict';
import { definitions, references } from '../../../server/src/language/names/navigation';
import { rename, renameTarget } from '../../../server/src/language/names/rename';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { bracketed, edited, MAIN, marked } from '../../support/lsp-marked';
import { entries } from '../../support/marked-catalog';

function finds(find, texts) {
  const { files, catalog, cursor } = marked(texts);
  const expected = Object.entries<string>(texts).map(([name, text]) => [name, text.replace('‸', '')]);
  assert.deepEqual(bracketed(files, find(catalog, cursor, true)), Object.fromEntries(expected));
}

function renamed(texts, name) {
  const { files, catalog, cursor } = marked(texts);
  const target = renameTarget(catalog, cursor);
  assert.ok(target);
  return edited(files, rename(catalog, target, name));
}

describe('declared names', () => {
  before(loadFilterParser);

  it('finds a definition in another file', () =>
    finds(definitions, { a: 'target: d‸w', b: 'connections: { "«dw»": x, c: y }' }));

  it('counts a source that takes its connection from its name', () =>
    finds(references, { a: 'connections: { «d‸w»: x }', b: 'sources:\n  «dw»:\n  b: { connection: «dw» }' }));

  it('finds parameters in any letter case, and not in strings', () =>
    finds(references, {
      a: 'parameters: { «since»: x }',
      b: entries("orders:\n  where: >\n    at > $«SIN‸CE»\n    and status <> '$since'"),
    }));

  it('renames a parameter in filters', () => {
    const texts = (name) => ({
      a: `parameters: { ${name}: x }`,
      b: entries(`orders: { where: "at > $${name.replace('‸', '')}$" }`),
    });
    assert.deepEqual(renamed(texts('a‸'), 'größe'), texts('größe'));
  });

  const renames = [
    [
      'connections: { a‸: x }\ntarget: a\nsources:\n  a:\n    # why\n    drift: hold',
      'connections: { b: x }\ntarget: b\nsources:\n  a:\n    connection: b\n    # why\n    drift: hold',
    ],
    [
      'sources:\r\n  a‸: # c\r\n    drift: hold',
      'sources:\r\n  b: # c\r\n    connection: a\r\n    schema: a\r\n    drift: hold',
    ],
    ['sources:\n  a‸: { schema: s }', 'sources:\n  b: { connection: a, schema: s }'],
    ['sources:\n  a‸:\n', 'sources:\n  b: { connection: a, schema: a }\n'],
    ['sources:\n  a‸:\n    connection:\n    schema: ~', 'sources:\n  b:\n    connection: a\n    schema: a'],
  ];
  for (const [before, after] of renames) {
    it(`keeps the meaning of ${JSON.stringify(before)}`, () => assert.equal(renamed(before, 'b')[MAIN], after));
  }

  it('refuses a rename that is not safe', () => {
    assert.throws(() => renamed('connections: { a‸: x, b: y }', 'b'), /already a connection/);
    assert.throws(() => renamed('parameters: { a‸: x }', 'run_date'), /must be letters/);
    assert.throws(() => renamed('sources: { a‸: {} }', '../b'), /file name/);
    assert.throws(() => renamed({ a: 'connections: { a‸: x }', b: 'target: [' }, 'b'), /Fix its YAML/);
    assert.throws(
      () => renamed('connections: { a‸: x }\nsources:\n  s: { connection: &n a, schema: *n }', 'b'),
      /aliases/,
    );
  });
});
