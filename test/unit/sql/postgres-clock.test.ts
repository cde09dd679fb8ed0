import assert from 'node:assert/strict';
import { loadFilterParser } from '../../../server/src/sql/parse-filter';
import { mayConvertToClock } from '../../../server/src/sql/postgres-clock';

const TYPES = new Map([
  ['v', 'text'],
  ['doc', 'jsonb'],
  ['at', 'timestamp(3) with time zone'],
  ['Day', 'date'],
]);

describe('a filter that converts to a time', () => {
  before(loadFilterParser);

  it('may read the clock where the text is built, stored or disguised', () => {
    const unseen = [
      `at < ('n' || 'ow')::timestamptz`,
      `at < cast(v as timestamp with time zone)`,
      `at < date(v)`,
      `at < timestamptz(lower(v))`,
      `at < (v).date`,
      `at < (doc ->> 'until')::date + 1`,
      `at < any (array['2020-01-01', v]::date[])`,
      `at <@ v::tstzrange`,
      `at < v::deadline`,
      `at < replace(at::text, at::text, v)::date`,
      `at < coalesce("Day", v::date)::timestamp`,
      String.raw`at < E'n\157w'`,
      `at < 'to'\n'day'`,
      `at < 'Today10:00'`,
      `at <@ '[n"o"w,)'::tstzrange`,
      `at::time::timetz < '10:00+00'`,
    ].filter((condition) => !mayConvertToClock('postgres', condition, TYPES));
    assert.deepEqual(unseen, []);
  });

  it('does not where it starts from a constant or a time', () => {
    const suspected = [
      `at > '2024-01-01' and v <> 'unknown'`,
      `at > timestamptz '2024-01-01' - interval '1 day'`,
      `t.at::date = "Day" and date(at) > '2024-01-01'::date`,
      `(at at time zone 'UTC')::date > date_trunc('month', at + v::interval)::date`,
      `coalesce(at, '2024-01-01')::date = greatest("Day", at)::date`,
      `(case when v = 'a' then at end)::date = any (array['2024-01-01']::date[])`,
      `(doc ->> 'n')::int > v::numeric(5, 2) and (doc ->> 'on')::boolean and at::text > v`,
      `v = 'low'::mood::text`,
    ].filter((condition) => mayConvertToClock('postgres', condition, TYPES));
    assert.deepEqual(suspected, []);
  });
});
