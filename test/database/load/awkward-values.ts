/** A table `t` of values that a careless copy alters. Its fields are of built-in types and of types that a target lacks. */
export const AWKWARD_TABLE = String.raw`
  create type mood as enum ('sad', 'so,so');
  create domain percent as numeric(5, 2) check (value <= 100);
  create type pair as (n int, at timestamptz, s text);
  create table t (
    id bigint primary key, txt text, doc jsonb, raw json, naive timestamp, at timestamptz, day date, span interval,
    exact numeric, approx float8, small real, bytes bytea, grid int[], words text[], padded char(4), bits bit varying,
    clock timetz, during tstzrange, spot point, markup xml, lexemes tsvector,
    mood mood, moods mood[], share percent, shares percent[], pair pair, pairs pair[]
  );
  insert into t (id, txt, doc, raw, approx, exact) values
    (9007199254740992, '', '{"n":9007199254740993}', '{"b": 1,  "b": 2}', 'NaN', 'NaN'),
    (9007199254740993, null, '"hi"', 'null', '-0', 1.500),
    (1, '\N', 'null', null, '-Infinity', null),
    (2, '\.', null, '[1.0]', 5e-324, 0),
    (3, E'tab\there\r\nnext\n\\.\n', '1.10', '"\u00e9"', null, null);
  insert into t values (
    4, 'größe 🌊', '[]', '{}', '2025-03-30 02:30', '2025-03-04 05:06:07.123456+00', '0044-03-15 BC', '-1 day +02:03:04.000005',
    12345678901234567890.123456789012345678900, 0.30000000000000004, 1.1754944e-38, '\x00ff5c0a0d80', '[0:1][1:2]={{1,NULL},{3,4}}',
    '{"",NULL,"NULL","a\"b"}', 'a', '0010', '10:00+05:30', '[2025-01-02,2025-02-01)', '(0.1,0.30000000000000004)', 'a<b/>', 'a:1 b:2',
    'so,so', '{sad,"so,so"}', 99.5, '{1.25,NULL}', '(1,"2025-01-02 03:04+00","x y")', '{"(2,,)"}'
  );
  insert into t (id, naive, at, day, span) values (5, 'infinity', '-infinity', '2025-01-02', '-1 day -02:00');`;

export const AWKWARD_FIELDS = `id, txt, doc, raw, naive, at, day, span, exact, approx, small, bytes, grid, words, padded, bits,
  clock, during, spot, markup, lexemes, mood, moods, share, shares, pair, pairs`;
