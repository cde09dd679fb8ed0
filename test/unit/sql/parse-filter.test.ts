import assert from 'node:assert/strict';
import fc from 'fast-check';
import { findField } from '../../../server/src/sql/find-field';
import { loadFilterParser, parseFilter } from '../../../server/src/sql/parse-filter';

const parse = (text) => parseFilter(text, 'postgres');
const marked = (text, spans) => spans.map(({ start, end }) => text.slice(start, end));
const problems = (text) => parse(text).problems.map(({ code, start, end }) => [code, text.slice(start, end)]);

describe('parsing a filter', () => {
  before(loadFilterParser);

  const valid: [string, string[]][] = [
    ['x is not distinct from y', ['x', 'y']],
    ['a between symmetric 1 and 2', ['a']],
    ["doc @@ to_tsquery('a')", ['doc']],
    ["substring(v from 1 for 2) = 'ab'", ['v']],
    ['v = $$a$$ or v = $$;)$$', ['v', 'v']],
    ["v = $q$it's$q$ or v like $q$%son$q$", ['v', 'v']],
    ['größe > 1 and \'😀\' <> "Na""me"', ['größe', '"Na""me"']],
    ['a = 1 -- note; order by (', ['a']],
    ['a /* one /* two */ ; */ = b', ['a', 'b']],
    ["v = E'\\'; (' and w = 'x\\'", ['v', 'w']],
    ["v = E'a'\n'\\';'", ['v']],
    ['id in (select id from other where n > 0 order by 1 limit 5)', ['id']],
    ['exists (select 1 from other o where o.id = id union select 2)', []],
    ['public.orders.status = orders . /* c */ "Kind" and orders.limit > 1', ['status', '"Kind"', 'limit']],
    ['orders.* is not null', []],
    ["xmin::text <> '1' and CTID is not null and tableoid > 0", []],
    ['owner = current_user and day < current_date', ['owner', 'day']],
    ['extract(year from at) = 2024 and (address).city = tags[1]', ['at', 'address', 'tags']],
    ['collation for (v) is null', ['v']],
    ['price$usd > 1', ['price$usd']],
    ['U&"d\\0061t" = 1', []],
  ];
  for (const [text, fields] of valid) {
    it(`accepts ${JSON.stringify(text)}`, () => {
      const filter = parse(text);
      assert.deepEqual(filter.problems, []);
      assert.deepEqual(filter.parameters, []);
      assert.deepEqual(marked(text, filter.fields), fields);
    });
  }

  const invalid = [
    ['a = 1; drop table t', 'not-a-condition', ';'],
    ['a = 1 ORDER  BY a', 'not-a-condition', 'ORDER  BY'],
    ['a = 1 union select 1', 'not-a-condition', 'union'],
    ['a = 1 limit all', 'not-a-condition', 'limit'],
    ['a = 1 for update', 'not-a-condition', 'for'],
    ['a = 1) or (true', 'not-a-condition', ')'],
    ['where a = 1', 'not-a-condition', 'where'],
    ['select true', 'not-a-condition', 'select'],
    ["größe = '😀😀' and and b", 'sql-syntax', 'and'],
    ["'😀😀😀' = $größe oops x", 'sql-syntax', 'oops'],
    ['a, b', 'sql-syntax', ','],
    ['a =', 'sql-syntax', '='],
    ['(a = 1', 'sql-syntax', '1'],
    ["a = 'open", 'sql-syntax', "'open"],
    ['a = 1 /* open', 'sql-syntax', '/*'],
    ['a = $1', 'sql-syntax', '$1'],
    ['a = ${NAME}', 'sql-syntax', '${'],
    ['a in $ids', 'sql-syntax', '$ids'],
    ['a = \0', 'sql-syntax', '\0'],
    ['-- nothing', 'sql-syntax', '-- nothing'],
  ];
  for (const [text, code, range] of invalid) {
    it(`marks ${JSON.stringify(range)} in ${JSON.stringify(text)}`, () => {
      assert.deepEqual(problems(text), [[code, range]]);
    });
  }

  it('reads two uses of $name$ as two parameters', () => {
    const text = "low > $income$ and note <> 'x' and high < $income$ and at > now() - interval $Age";
    const filter = parse(text);
    assert.deepEqual(filter.problems, []);
    assert.deepEqual(marked(text, filter.parameters), ['$income$', '$income$', '$Age']);
    assert.deepEqual(
      filter.parameters.map(({ name }) => name),
      ['income', 'income', 'Age'],
    );
    assert.deepEqual(marked(text, filter.fields), ['low', 'note', 'high', 'at']);
  });

  it('takes a pair of tags as quotes where only that is valid, and says so', () => {
    const filter = parse('v = $q$ some text $q$');
    assert.deepEqual(filter.parameters, []);
    assert.deepEqual(
      filter.problems.map(({ severity }) => severity),
      ['warning'],
    );
  });

  it('warns of a parameter inside quotes or a comment, and leaves it alone', () => {
    const text = "a = '$x' and b = $$ $y$ $$ -- $z";
    assert.deepEqual(parse(text).parameters, []);
    assert.deepEqual(
      problems(text),
      ['$x', '$y$', '$z'].map((name) => ['quoted-parameter', name]),
    );
  });

  it('refuses what is too deep or too long, and goes on working', () => {
    for (const text of [`a${'+1'.repeat(9000)} > 0`, `${'('.repeat(20000)}a${')'.repeat(20000)}`, 'a'.repeat(100001)]) {
      assert.equal(parse(text).problems[0]?.code, 'filter-too-large');
    }
    assert.deepEqual(problems(Array(3000).fill('a = 1').join(' or ')), []);
    assert.deepEqual(problems(`a = '${'x'.repeat(99000)}'`), []);
  });

  it('never throws, and keeps every range inside the text', () => {
    const pieces = [...'\'"$();,.\\\n 1aé😀=', '$a$', '$$', '--', '/*', '*/', ' in ', ' and ', "E'", 'U&', '\ud800'];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''));
    const inside = (text) => {
      const filter = parse(text);
      const spans = [...filter.fields, ...filter.parameters, ...filter.problems];
      return spans.every(({ start, end }) => start >= 0 && start <= end && end <= text.length);
    };
    fc.assert(fc.property(texts, inside), { seed: 1, numRuns: 3000 });
  });
});

describe('finding the field that a filter names', () => {
  const find = (name, quoted, names) => findField({ name, quoted, start: 0, end: 0 }, names);

  it('reads a name as PostgreSQL does', () => {
    assert.equal(find('Status', false, ['Status', 'status']), 'status');
    assert.equal(find('Status', true, ['Status', 'status']), 'Status');
    assert.equal(find('Status', true, ['status']), undefined);
  });

  it('ignores the case of an unquoted name where one field fits', () => {
    assert.equal(find('customerid', false, ['CustomerId']), 'CustomerId');
    assert.equal(find('ÄRGER', false, ['ärger']), 'ärger');
    assert.equal(find('Id', false, ['ID', 'Id']), 'Id');
    assert.equal(find('id', false, ['ID', 'Id']), undefined);
  });
});
