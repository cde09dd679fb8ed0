import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseSync } from 'libpg-query';
import { bindFilter } from '../../../server/src/sql/bind-filter';
import { loadFilterParser, parseFilter } from '../../../server/src/sql/parse-filter';

const bind = (text, values = {}, fields: string[] = []) =>
  bindFilter(parseFilter(text, 'postgres'), new Map(Object.entries(values)), fields);

describe('binding a filter', () => {
  before(loadFilterParser);

  const lists = { none: [], two: ['1', '2'], one: '3' };
  const bound: [string, object, string][] = [
    ["v = 'a' or v = 'b'", {}, "(v = 'a' or v = 'b')"],
    ['a = 1 -- note', {}, '(a = 1 -- note\n)'],
    ['v = $Name or w = $NAME$', { name: "O'Brien" }, "(v = 'O''Brien' or w = 'O''Brien')"],
    ['v = $a and w = $b', { a: '$b', b: '$&' }, "(v = '$b' and w = '$&')"],
    ["v = '$a' /* $a */", { a: '1' }, "(v = '$a' /* $a */)"],
    ['v = $q$ in ($a) $q$ and w = $a', { a: '1' }, "(v = $q$ in ($a) $q$ and w = '1')"],
    ['id in ($two)', lists, "(id in ('1', '2'))"],
    ['id in ($one)', lists, "(id in ('3'))"],
    ['id in ($none,f($one, 2),$none,$two)', lists, "(id in (f('3', 2),'1', '2'))"],
    ['id in ($none)', lists, "(id operator(=) any ('{}'))"],
    ['id NOT IN ($none,$none)', lists, "(id operator(<>) all ('{}'))"],
    ['id = any($two) or id = any($one)', lists, `(id = any('{"1","2"}') or id = any('{"3"}'))`],
    ['id in (select n from t where m in ($two))', lists, "(id in (select n from t where m in ('1', '2')))"],
  ];
  for (const [text, values, expected] of bound) {
    it(`binds ${text}`, () => assert.equal(bind(text, values), expected));
  }

  it('quotes a name that matches only when case is ignored', () => {
    assert.equal(
      bind('customerid = t.CUSTOMERID + ID', {}, ['CustomerId', 'id']),
      '("CustomerId" = t."CustomerId" + ID)',
    );
  });

  it('says how to give a missing value', () => {
    assert.throws(() => bind('a > $since'), {
      message: /"parameters"/,
      detail: { code: 'missing-parameter', name: 'since' },
    });
  });

  it('refuses a filter with an error, a list where one value belongs, and a NUL', () => {
    assert.throws(() => bind('true) or (true'), { name: 'Failure', message: /closes no bracket/ });
    assert.throws(() => bind('a = $two', lists), { name: 'Failure', message: /list of 2/ });
    assert.throws(() => bind('a = $none', lists), { name: 'Failure', message: /list of 0/ });
    assert.throws(() => bind('a = $x', { x: 'a\0' }), { name: 'Failure', message: /NUL/ });
  });

  it('hands PostgreSQL any value as exactly one string', () => {
    const values = fc.string({ unit: fc.constantFrom(...'\'"\\$;()-/*\n aé😀') });
    const arrives = (value) => {
      const tree = JSON.parse(JSON.stringify(parseSync(`select where ${bind('v = $x', { x: value })}`)));
      assert.equal(tree.stmts[0].stmt.SelectStmt.whereClause.A_Expr.rexpr.A_Const.sval.sval, value);
    };
    fc.assert(fc.property(values, arrives), { seed: 1, numRuns: 500 });
  });
});
