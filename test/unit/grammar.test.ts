import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createOnigScanner, createOnigString, loadWASM } from 'vscode-oniguruma';
import { INITIAL, Registry, type IGrammar } from 'vscode-textmate';
import { contributes } from '../../package.json';

describe('the catalog grammar', () => {
  let grammar: IGrammar;

  before(async () => {
    await loadWASM(readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm')));
    const registry = new Registry({
      onigLib: Promise.resolve({ createOnigScanner, createOnigString }),
      loadGrammar: async (scope) => {
        const { path } = contributes.grammars.find(({ scopeName }) => scopeName === scope)!;
        return JSON.parse(readFileSync(join(__dirname, '..', '..', path), 'utf8'));
      },
    });
    grammar = (await registry.loadGrammar('source.tidemark-catalog'))!;
  });

  /** The pieces of a text whose innermost scope starts with `scope`. */
  function coloured(text: string, scope: string): string[] {
    let state = INITIAL;
    return text.split('\n').flatMap((line) => {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      return tokens
        .filter(({ scopes }) => scopes.at(-1)?.startsWith(scope))
        .map((t) => line.slice(t.startIndex, t.endIndex));
    });
  }

  const styles = {
    plain: "  where: a = 'x or y' and b > $since # or not",
    'plain, on several lines': "  where:\n    a = 'x or y'\n\n    and b > $since",
    'double-quoted': `  where: "\\"or\\" = 'x or y'\n    and b > $since" # or not`,
    'single-quoted': "  where: 'a = ''x or y'' and b > $since' # or not",
    literal: "  where: | # or not\n    a = 'x or y' -- or not\n    and b > $since",
    folded: "  where: &recent >-\n    a = 'x or y'\n    and b > $since",
    'plain, in braces': "  t: { where: a = 'x or y' and b > $since, description: this or that }",
    'quoted, in braces': `  t: { where: "f(a, b) = 'x or y' and b > $since", description: this or that }`,
    "a query's": "  sql: a = 'x or y' and b > $since",
    "a query's, in braces": "  q: { sql: a = 'x or y' and b > $since, description: this or that }",
    global: "  globalFilter: a = 'x or y' and b > $since",
    'in a list in brackets': `  globalFilter: [a = 'x or y' and c, "b > $since"]`,
    'in a list of lines': `  globalFilter:\n    - a = 'x or y' and c # or not\n    - "b > $since"`,
    "a list item's first key": "  - filter: a = 'x or y' and b > $since\n    tables: [this or that]",
    "in a list item's braces": "  - { filter: a = 'x or y' and b > $since, tables: [this or that] }",
  };
  for (const [style, filter] of Object.entries(styles)) {
    it(`colours SQL and parameters in a filter that is ${style}, and nowhere else`, () => {
      const text = `orders:\n${filter}\n  table: this or $that`;
      assert.deepEqual(coloured(text, 'keyword.control.sql'), ['and']);
      assert.deepEqual(coloured(text, 'variable'), ['$since']);
      assert.match(coloured(text, 'string.quoted.single.sql').join(''), /^'+x or y'+$/);
      assert.equal(coloured(text, 'entity.name.tag').at(-1), 'table');
    });
  }

  it('ends a half-typed filter at the next key', () => {
    for (const filter of ["a = 'x", '"a = 1', "'a", "|\n    a = 'x /*"]) {
      assert.deepEqual(coloured(`t:\n  where: ${filter}\n  table: x`, 'entity.name.tag'), ['t', 'where', 'table']);
    }
  });

  it('shows where YAML cuts an unquoted filter', () => {
    assert.deepEqual(coloured("where: note = 'a #1'", 'comment'), ["#1'"]);
  });

  it('tells dollar quotes from parameters', () => {
    assert.deepEqual(coloured('where: v = $$a$$ or w = $name$ or größe = $n', 'variable'), ['$name$', '$n']);
  });

  it('colours variables in any value', () => {
    const text = 'a: postgres://u:${ONE}@h/db\nb: "${TWO:-x}"\nc: { d: \'${THREE}\' }\ne: |\n  ${FOUR}\n# ${NONE}';
    assert.deepEqual(coloured(text, 'variable'), ['ONE', 'TWO', 'THREE', 'FOUR']);
  });

  it('finds keys, and none inside values', () => {
    const text = '"*": { a: [b], c: embedded:d }\npublic.log_*: e:f\ng: >\n  where: h or i\nj: k # l: m';
    assert.deepEqual(coloured(text, 'entity.name.tag'), ['"*"', 'a', 'c', 'public.log_*', 'g', 'j']);
  });

  it('takes only a whole value for a number or a boolean', () => {
    assert.deepEqual(coloured('a: 12\nb: false\nc: 90s\ne: 2024-01-01\nf: untrue', 'constant'), ['12', 'false', '90s']);
  });
});
