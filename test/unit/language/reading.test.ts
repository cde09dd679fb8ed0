import assert from 'node:assert/strict';
import { hints, lenses } from '../../../server/src/language/annotations';
import { hover } from '../../../server/src/language/hover/hover';
import { findSymbols, folds, outline } from '../../../server/src/language/outline';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { bracketed, edited, MAIN, marked } from '../../support/lsp-marked';
import { entries, SHOP, source, table } from '../../support/marked-catalog';

const TABLES = [
  ...SHOP,
  table('public.big', 'id int!', { primaryKey: ['id'], estimatedRows: 1_200_000, comment: '![a](b) <i>' }),
];

/** Asserts the marked range, and gives the Markdown. */
function shown(text) {
  const known = marked(text, TABLES);
  const found = hover(known, known.cursor);
  assert.ok(found);
  assert.equal(bracketed(known.files, [found.place])[MAIN], text.replace('‸', ''));
  return found.markdown;
}

describe('hover', () => {
  before(loadFilterParser);

  it('describes a key', () => assert.match(shown(entries('orders:\n  «merge‸Strategy»: full')), /Default: `full`/));

  it("gives a field's type, in a filter too", () => {
    assert.match(shown(entries('orders:\n  watermark: «a‸t»')), /timestamptz/);
    assert.match(shown(entries('orders:\n  where: "größe > 1 and «I‸D» > 2"')), /\*\*id\*\*: int\\, not null/);
  });

  it('gives the estimate and each setting with its origin, and escapes database text', () => {
    const markdown = shown(source('defaults: { mergeStrategy: direct }\nobjects:\n  «b‸ig»:'));
    assert.ok(markdown.includes(String.raw`\!\[a\]\(b\) \<i\>`));
    const parts = [
      '~1.2M rows',
      '| direct | defaults (main.catalog.yaml:5) |',
      '| id | the primary key |',
      '| reread | auto | default |',
    ];
    for (const part of parts) assert.ok(markdown.replaceAll('\\', '').includes(part), part);
  });

  it('leaves variables unexpanded', () => {
    const markdown = shown(`parameters: { p: "\${PATH}" }\n${entries('orders:\n  where: status = «$‸p»')}`);
    assert.equal(markdown.replaceAll('\\', ''), '**p** = ${PATH}');
  });

  it('never shows a password', () =>
    assert.equal(shown('connections:\n  «a‸»: postgres://u:secret@h/d'), '**a**: postgres connection'));
});

describe('the structure of a file', () => {
  before(loadFilterParser);
  const text = entries('big: # note\n  fields:\n    id: true\n"log_*":\norders: { enabled: false }');

  it('is outlined by sections and names', () => {
    const show = (symbols) =>
      symbols.map(({ name, children }) => name + (children.length ? `(${show(children)})` : '')).join(' ');
    assert.equal(
      show(outline(marked(text).catalog, MAIN)),
      'connections(shop) sources(shop(objects(big(fields(id)) log_* orders)))',
    );
  });

  it('is searched by letters in order', () => {
    const found = findSymbols(marked(text).catalog, 'ODR');
    assert.deepEqual(
      found.map(({ name, container }) => [name, container]),
      [['orders', 'shop']],
    );
  });

  it('folds entries and comments', () => {
    const expected = '«# a\n# b»\n«connections:\n  a: b»\n\ntarget: a\n';
    const { files, catalog } = marked(expected);
    assert.equal(bracketed(files, folds(catalog, MAIN))[MAIN], expected);
  });

  it('has hints for what is inferred', () => {
    const known = marked(text, TABLES);
    const edits = hints(known, MAIN, { start: 0, end: text.length }).map(({ offset, label }) => ({
      file: MAIN,
      start: offset,
      end: offset,
      text: `«${label}»`,
    }));
    assert.equal(
      edited(known.files, edits)[MAIN],
      entries(
        'big: # note«~1.2M rows · key: id · full load»\n  fields:\n    id: true\n"log_*":«2 objects: log_a, log_b»\norders: { enabled: false }',
      ),
    );
  });

  it('has lenses on sources and enabled objects', () => {
    assert.deepEqual(
      lenses(marked(text, TABLES), MAIN).map(({ action, source, object }) => `${action} ${object ?? source}`),
      [
        'load shop',
        'extractMetadata shop',
        'openMetadataCatalog shop',
        'load shop.public.big',
        'previewSource shop.public.big',
        'previewTarget shop.public.big',
      ],
    );
  });
});
