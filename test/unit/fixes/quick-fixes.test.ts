import assert from 'node:assert/strict';
import { invalidMetadata } from '../../../server/src/catalog/checks/invalid-metadata';
import { CODES } from '../../../server/src/catalog/diagnostics/codes';
import { reportDiagnostic } from '../../../server/src/catalog/yaml/positions';
import { FIXERS } from '../../../server/src/language/fixes/fixers';
import { likelyKeys, likelyWatermarks, plausibleWatermarks } from '../../../server/src/language/fixes/likely-fields';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { check, entries, table } from '../../support/marked-catalog';
import { applyFix } from './apply-fix';
import { EXAMPLES } from './examples';

const codeOf = ([marked]) => /«([a-z-]+)\|/.exec(marked)[1];
const sorted = (codes) => [...new Set(codes)].sort();

const STYLES = {
  plain: (filter) => filter,
  'plain, over lines': (filter) => filter.replace(' and ', '\n    and '),
  'single-quoted': (filter) => `'${filter.replaceAll("'", "''")}'`,
  'double-quoted': (filter) => JSON.stringify(filter),
  folded: (filter) => `>- # folded\n    ${filter.replace(' and ', '\n    and ')}`,
  literal: (filter) => `|\n    ${filter.replace(' and ', '\n    and ')}`,
};

describe('diagnostics and their quick fixes', () => {
  before(loadFilterParser);

  it('has an example of every code, and of every code with fixes', () => {
    assert.deepEqual(sorted([...EXAMPLES.map(codeOf), 'invalid-metadata']), sorted(Object.keys(CODES)));
    assert.deepEqual(sorted(EXAMPLES.filter(([, title]) => title).map(codeOf)), sorted(Object.keys(FIXERS)));
  });

  it('marks unreadable metadata at the start of its own file', () => {
    const problem = { file: 'metadata/shop.json', message: 'Not JSON.' };
    const reported = reportDiagnostic(check('').catalog, invalidMetadata({ source: 'shop', ...problem }));
    assert.deepEqual(reported, { ...problem, line: 1, column: 1, severity: 'error', code: 'invalid-metadata' });
  });

  for (const [ending, newline] of Object.entries({ LF: '\n', CRLF: '\r\n' })) {
    for (const example of EXAMPLES) {
      const [marked, title, expected, tables] = example;
      it(`${codeOf(example)}: ${title ?? 'is marked'} (${ending})`, () => {
        const text = `# größe😀\n${marked}`.replaceAll('\n', newline);
        if (!title) return void check(text, tables);
        const after = applyFix(text, title, tables).text;
        assert.ok(after.includes(expected), after);
      });
    }

    for (const [style, write] of Object.entries(STYLES)) {
      it(`fixes a field in a ${style} filter, quoted for SQL and YAML (${ending})`, () => {
        for (const [name, sql] of [
          ['größen', 'größen'],
          ['Größen', '"Größen"'],
          ["größe'", `"größe'"`],
          ['größe #', '"größe #"'],
          ['größe"', '"größe"""'],
        ]) {
          const tables = {
            shop: [{ ...table('public.t', 'note text'), fields: table('public.t', `note text, ${name} int`).fields }],
          };
          const marked = entries(`t:\n  where: ${write("note = 'é😀' and «unknown-field|größex» > 1")}`);
          const { object } = applyFix(marked.replaceAll('\n', newline), 'Change to', tables);
          assert.equal(object('t').where.text.replace(/\s+/g, ' ').trim(), `note = 'é😀' and ${sql} > 1`);
        }
      });
    }
  }

  it("marks nothing in PostgreSQL's less usual conditions, in any style", () => {
    const tables = { shop: [table('public.t', 'x int, y int, a int, doc tsvector, v text, größe int')] };
    const filters = [
      'x is not distinct from y',
      'a between symmetric 1 and 2',
      "doc @@ to_tsquery('a')",
      "substring(v from 1 for 2) = 'ab'",
      'v = $$a$$',
      'größe > 1',
      'a = 1 -- note',
    ];
    for (const filter of filters) {
      for (const write of Object.values(STYLES)) check(entries(`t:\n  where: ${write(filter)}`), tables);
    }
  });

  it('ranks likely watermarks and keys, and leaves disabled fields out', () => {
    const fields = 'user_id int!, id int!, sku text!, created_at timestamp, updated_at timestamp, changed date';
    const tables = { shop: [table('public.t', fields, { uniqueKeys: [['sku']] })] };
    const object = check(entries('t: { fields: { changed: false } }'), tables).object('t');
    assert.deepEqual(
      likelyWatermarks(object).map(({ name }) => name),
      ['updated_at', 'created_at', 'id', 'user_id'],
    );
    assert.deepEqual(likelyKeys(object), [['sku'], ['id'], ['user_id']]);
  });

  it('proposes only stamps of the whole row as watermarks', () => {
    const times = 'BirthDate hire_date due_at expires_at password_changed_at exchange_date created_at LastModifiedDate';
    const numbers = 'id quantity release_year updated_by version change customer_id updated_epoch';
    const fields = [...times.split(' ').map((it) => `${it} timestamp`), ...numbers.split(' ').map((it) => `${it} int`)];
    const object = check(entries('t:'), { shop: [table('public.t', fields.join(', '))] }).object('t');
    assert.deepEqual(
      plausibleWatermarks(object).map(({ field }) => field.name),
      ['LastModifiedDate', 'updated_epoch', 'created_at'],
    );
  });
});
