import assert from 'node:assert/strict';
import { Database } from 'node-sqlite3-wasm';
import { bindFilter } from '../../../server/src/sql/bind-filter';
import type { Dialect } from '../../../server/src/sql/filter';
import { firstError, loadFilterParser, parseFilter, parseInAnyDialect } from '../../../server/src/sql/parse-filter';

const bind = (dialect: Dialect, text: string, x: string | string[]) =>
  bindFilter(parseFilter(text, dialect), new Map([['x', x]]), []);

describe('MySQL and SQLite filters', () => {
  before(loadFilterParser);

  const valid: [Dialect, string, string][] = [
    ['mysql', 'a <=> b', 'a,b'],
    ['mysql', "`order` = 'it\\'s; $' # ; )", 'order'],
    ['mysql', 'größe > 1 and v = "text"', 'größe,v'],
    ['mysql', 'timestampdiff(day, a, utc_timestamp) > 1 and b > now() - interval 1 day', 'a,b'],
    ['mysql', 'a in (select b from u order by c) and t.offset = 1--1', 'a,offset'],
    ['mysql', "convert(a using utf8mb4) collate utf8mb4_bin = _utf8mb4'x' /*!50000 and 1 */", 'a'],
    ['mysql', 'a is not unknown and b = current_date and cast(c as unsigned) = 0x1f and d = true', 'a,b,c,d'],
    ['sqlite', `[a b] = 'c:\\' and "x""y" = \`z\` and rowid > 1`, 'a b,x"y,z'],
    ['sqlite', "a glob 'x*' and date(b) >= date('now') and c == x'00' -- ;", 'a,b,c'],
  ];
  for (const [dialect, text, fields] of valid) {
    it(`finds the fields of ${text}`, () => {
      const filter = parseFilter(text, dialect);
      assert.equal(firstError(filter), undefined);
      assert.equal(filter.fields.map(({ name }) => name).join(), fields);
      assert.equal(firstError(parseInAnyDialect(text)), undefined);
    });
  }

  it('refuses what is more or less than one condition', () => {
    const codes = (dialect: Dialect, ...texts: string[]) =>
      new Set(texts.map((text) => firstError(parseFilter(text, dialect))?.code));
    const escapes = [
      "a = '\\'') or (1",
      'a /*! ) or (1 */',
      'a /*M!100000 union select 1 */',
      'a --1;',
      'a /* /* */ ; */',
    ];
    assert.deepEqual(codes('mysql', ...escapes), new Set(['not-a-condition']));
    assert.deepEqual(codes('sqlite', "a = '\\'; --'", 'a limit 1'), new Set(['not-a-condition']));
    assert.deepEqual(codes('mysql', "a = 'b\\'", '`a', 'a /* b', '('.repeat(200), 'a = ?'), new Set(['sql-syntax']));
    assert.deepEqual(codes('sqlite', '[a', 'a = :b', 'a = $1'), new Set(['sql-syntax']));
  });

  it('only warns of what the grammar refuses, on its place', () => {
    const [problem] = parseFilter('abc = 1 and and b', 'mysql').problems;
    assert.equal(problem?.severity, 'warning');
    assert.ok(problem.start >= 12);
  });

  it('writes a MySQL value so that no sql_mode reads it otherwise', () => {
    assert.equal(bind('mysql', 'a = $x # note', "\\'"), "(a = _utf8mb4 X'5c27' # note\n)");
    assert.equal(bind('mysql', 'a in ($x)', ['1', 'b c']), "(a in ('1', 'b c'))");
  });

  it('compares a number-like value rightly with any SQLite field', () => {
    const database = new Database();
    database.exec(`create table t (i integer, s text, u, d); insert into t values
      (7, '7', 7, '2024-01-01'), (10, '007', '7', '2025-01-01'), (20, '1.1', 10, null)`);
    const cases: [string, string | string[], string][] = [
      ['i = $x', '7', '7'],
      ['i > $x', '7', '10,20'],
      ['s = $x', '7', '7'],
      ['s = $x', '007', '10'],
      ['s = $x', '1.10', ''],
      ['u = $x', '7', '7,10'],
      ['u<>$x', '7', '20'],
      ['u in ($x)', ['7', '10'], '7,10,20'],
      ['u between $x and 11', '8', '20'],
      ['i * 2 > $x', '14.50', '10,20'],
      ["strftime('%Y', d) >= $x", '2025', '10'],
      ['i-$x = 8', '-1', '7'],
      ['i not in ($x)', [], '7,10,20'],
      ['s = $x', "' or ''='", ''],
    ];
    for (const [text, value, expected] of cases) {
      const rows = database.all(`select i from t where ${bind('sqlite', text, value)}`);
      assert.equal(rows.map(({ i }) => i).join(), expected, text);
    }
    database.close();
  });
});
