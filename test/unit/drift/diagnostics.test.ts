import assert from 'node:assert/strict';
import { analyseCatalog } from '../../../server/src/catalog/analyse-catalog';
import { parseCatalog } from '../../../server/src/catalog/parse-catalog';
import { withHistory } from '../../../server/src/catalog/sources/gone-fields';
import { quickFixes } from '../../../server/src/language/fixes/quick-fixes';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { entries, source, table } from '../../support/marked-catalog';

/** Fields are numbered by position, as PostgreSQL does. */
function metadata(tables) {
  const objects = Object.entries(tables).map(([name, fields]) => table(`public.${name}`, fields));
  objects.forEach(({ fields }) => fields.forEach((field, index) => (field.id = index + 1)));
  return { kind: 'postgres', objects };
}

function drifted(text, before, after) {
  const catalog = parseCatalog([{ name: 'main.catalog.yaml', text }]);
  const analysis = analyseCatalog(catalog, new Map([['shop', withHistory(metadata(before), metadata(after))]]));
  const messages = analysis.diagnostics.map(({ message }) => message);
  const fixes = messages.length > 0 ? quickFixes(catalog, analysis, analysis.diagnostics[0]) : [];
  const fixed = fixes[0]?.edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
  return { messages, titles: fixes.map(({ title }) => title), fixed };
}

describe('diagnostics after drift', () => {
  before(loadFilterParser);

  const lines = (name, filter) =>
    entries(`t:\n  watermark: ${name}\n  candidateKey: [id, ${name}]\n  where: ${filter}\n  fields: { ${name}: true }`);

  for (const [name, filter] of [
    ['seq', "seq > 1 and seq::text <> 'n'"],
    ['Seq', `'"Seq" > 1 and "Seq"::text <> ''n'''`],
  ]) {
    it(`follows a rename to ${name} on every line at once`, () => {
      const tables = [{ t: 'id int, n int' }, { t: `id int, ${name} int` }];
      const { messages, fixed } = drifted(lines('n', "n > 1 and n::text <> 'n'"), ...tables);
      assert.deepEqual(
        messages,
        Array(5).fill(`Field \`n\` was renamed to \`${name}\` in public.t. Use the new name.`),
      );
      const { where } = analyseCatalog(
        parseCatalog([{ name: 'a', text: fixed }]),
        new Map([['shop', metadata(tables[1])]]),
      ).objects.get('shop')[0];
      assert.equal(
        where.text,
        filter.replace(/^'|'$/g, (quote) => (name === 'Seq' ? '' : quote)).replaceAll("''", "'"),
      );
      assert.deepEqual(drifted(fixed, ...tables).messages, []);
    });
  }

  it('says what was removed, and follows a renamed object', () => {
    assert.match(
      drifted(entries('t: { where: n > 1 }'), { t: 'id int, n int' }, { t: 'id int' }).messages[0],
      /`n` was removed/,
    );
    assert.match(drifted(entries('t:'), { t: 'id int' }, {}).messages[0], /public.t was removed.*is kept/);
    assert.equal(drifted(entries('t: {}'), { t: 'id int' }, { u: 'id int' }).fixed, entries('public.u: {}'));
  });

  it('leaves an inherited exclusion to the objects that still need it', () => {
    const text = source('defaults: { fields: { ssn: false } }\nobjects:\n  "*": {}');
    const tables = [
      { a: 'id int, ssn text', b: 'n int, ssn text' },
      { a: 'id int, tax text', b: 'n int, ssn text' },
    ];
    const { titles, fixed } = drifted(text, ...tables);
    assert.deepEqual(titles, ['Disable tax']);
    assert.match(fixed, /ssn: false/);
    assert.deepEqual(drifted(fixed, ...tables).messages, []);
  });

  it('notices a field that escapes a glob or leaves its name to another, but not one under an allow-list', () => {
    const before = { t: 'id int, pii_a text' };
    const messages = (fields, now) => drifted(entries(`"*": { fields: ${fields} }`), before, { t: now }).messages;
    assert.match(messages('{ pii_*: false }', 'id int, a text').join(), /`pii_a` was renamed to `a`/);
    assert.match(messages('{ pii_a: false }', 'id int, a text, pii_a text').join(), /`pii_a` was renamed to `a`/);
    assert.deepEqual(messages('{ pii_*: false }', 'id int, pii_b text'), []);
    assert.deepEqual(messages('{ "*": false, id: true }', 'id int, a text'), []);
  });
});
