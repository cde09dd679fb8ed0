import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseCatalog } from '../../../server/src/catalog/parse-catalog';
import { outline } from '../../../server/src/language/outline';
import { readableCatalog } from '../../../server/src/language/readable-catalog';
import { MAIN } from '../../support/lsp-marked';

const catalogWith = (line, later = '') => `sources:
  shop:
    objects:
      first:
        watermark: at
${line}
        loadGroup: 1

      # a note
      last:
        where: "id > 1"
${later}
target: lake
`;

function readable(text) {
  const catalog = readableCatalog(parseCatalog([{ name: MAIN, text }]));
  const flat = (symbols) => symbols.flatMap((symbol) => [symbol, ...flat(symbol.children)]);
  const symbols = flat(outline(catalog, MAIN));
  for (const { name, place } of symbols) assert.equal(text.slice(place.start, place.end), name);
  return { catalog, names: symbols.map(({ name }) => name).join(' ') };
}

describe('a catalog that is not valid YAML', () => {
  const ALL = 'sources shop objects first last target';
  const lines = ['candidateKey: [id,', 'where: "id > ', "where: 'a", 'mergeStr', 'where: a: b', 'where: { id', '*: x'];
  for (const line of [
    ...lines.map((each) => `        ${each}`),
    '\twhere: x',
    '          where: x',
    '       where: x',
  ]) {
    it(`is outlined around ${JSON.stringify(line)}`, () => {
      for (const text of [catalogWith(line), catalogWith(line).replaceAll('\n', '\r\n')]) {
        assert.ok(parseCatalog([{ name: MAIN, text }]).documents.get(MAIN)?.problem);
        assert.equal(readable(text).names, ALL);
      }
    });
  }

  it('is outlined around several mistakes, and up to a mass of them', () => {
    assert.equal(readable(catalogWith('        candidateKey: [id', '        table')).names, ALL);
    assert.match(readable(catalogWith('', '        a: b: c\n'.repeat(20))).names, /^sources shop objects first/);
  });

  it('gives no object the settings of one whose name is unfinished', () => {
    const { catalog, names } = readable(catalogWith('      second'));
    const [first] = catalog.origins.sources.get('shop').layers;
    assert.deepEqual([names, first.value.entries.map(({ key }) => key.text)], [ALL, ['watermark']]);
  });

  it('keeps every offset, however it is mangled', () => {
    const whole = catalogWith('        fields: { id: true }');
    const junk = fc.string({ unit: fc.constantFrom(...'"\'[]{}:*&!#|-\t\r\n a😀'), maxLength: 6 });
    const onlyBlanks = (at, inserted) => {
      const text = whole.slice(0, at) + inserted + whole.slice(at);
      const kept = readableCatalog(parseCatalog([{ name: MAIN, text }])).documents.get(MAIN).text;
      assert.equal(kept.length, text.length);
      assert.ok(kept.split('').every((unit, index) => unit === ' ' || unit === text[index]));
    };
    fc.assert(fc.property(fc.nat(whole.length), junk, onlyBlanks), { seed: 1, numRuns: 300 });
  });
});
