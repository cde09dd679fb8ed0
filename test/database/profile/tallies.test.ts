import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { Session } from '../../../server/src/db/common/session';
import { openSession } from '../../../server/src/db/connect';
import { tallyAtOnce, tallyByCursor } from '../../../server/src/engine/profiling/read-groups';
import { measure, tableSubject } from '../../../server/src/engine/profiling/subject';
import { takeProfile } from '../../../server/src/engine/profiling/take-profile';
import { sharedPostgres } from '../../support/postgres';
import { EXTREMES } from '../load/extreme-values';

const RUNS = { seed: 8, numRuns: 25 };

describe('the tallies behind a profile', () => {
  let session: Session;
  before(async () => {
    const { port, name, login } = await (await sharedPostgres()).createDatabase();
    const keywords = { host: '127.0.0.1', port: String(port), dbname: name, ...login };
    session = await openSession({ kind: 'postgres', name: 'lake', keywords });
  });
  after(() => session.close());

  async function value(sql: string, ...parameters: string[]) {
    return Object.values((await session.query(sql, parameters)).rows[0])[0];
  }

  async function fill(type: string, values: (string | null)[]) {
    await session.query('drop table if exists public.t');
    await session.query(`create table public.t as select v::${type} from json_array_elements_text($1) as given (v)`, [
      JSON.stringify(values),
    ]);
  }

  async function profile(exact = false) {
    const subject = await tableSubject(session, 'public.t', [{ name: 'v', field: 'v' }]);
    const taken = await session.transaction(async () =>
      takeProfile(session, await measure(session, subject), { exact, rejected: 0 }),
    );
    return { ...taken, v: taken.fields[0] };
  }

  async function assertHistogram(type: string, { histogram, min, max }) {
    assert.deepEqual([histogram[0].from, histogram.at(-1).to], [min, max]);
    for (const [index, { from, to, count }] of histogram.entries()) {
      assert.equal(await value(`select $1::${type}::text`, to), to);
      const next = histogram[index + 1]?.from;
      const within = `v >= '${from}'${next ? ` and v < '${next}'` : ''}`;
      assert.equal(await value(`select count(*) from public.t where ${within}`), String(count), within);
    }
  }

  it('are the same by cursor as at once, for the extremes of every type', async () => {
    for (const [type, values] of Object.entries(EXTREMES)) {
      await fill(type, [...values, null, values[0]]);
      const read = (tally: typeof tallyAtOnce) =>
        session.transaction(() => tally(session, 'select v from public.t', [{ name: 'v', type }]));
      const atOnce = await read(tallyAtOnce);
      assert.deepEqual(await read(tallyByCursor), atOnce, type);
      assert.equal(atOnce.tallies[0].values, values.length + 1, type);
    }
  });

  it('place the moments of any era as PostgreSQL does', async () => {
    const moment = fc.tuple(fc.integer({ min: 0, max: 109_000_000 }), fc.integer({ min: 0, max: 2 ** 31 - 1 }));
    const early = moment.map(([day, ticks]) => [day % 2_500_000, ticks]);
    const types = fc.constantFrom('date', 'time', 'timestamp', 'timestamptz');
    await fc.assert(
      fc.asyncProperty(types, fc.array(fc.oneof(early, early, moment), { minLength: 1 }), async (type, moments) => {
        await session.query('drop table if exists public.t');
        await session.query(
          `create table public.t as
           select (date '4714-11-24 BC' + (m ->> 0)::int + (m ->> 1)::int * interval '37 microseconds')::${type} as v
           from json_array_elements($1) as m`,
          [JSON.stringify(moments)],
        );
        await assertHistogram(type, (await profile()).v);
      }),
      { ...RUNS, numRuns: 60 },
    );
  });

  it('give the mean and deviation of numbers that no float holds', async () => {
    const number = fc
      .tuple(fc.bigInt({ min: -(10n ** 24n), max: 10n ** 24n }), fc.integer({ min: -12, max: 3 }))
      .map(([digits, exponent]) => `${digits * 10n + 1n}e${exponent}`);
    await fc.assert(
      fc.asyncProperty(fc.array(number, { minLength: 2 }), async (numbers) => {
        await fill('numeric', numbers);
        const { v } = await profile();
        for (const [found, figure] of [
          [v.mean, 'avg'],
          [v.deviation, 'stddev'],
        ]) {
          const exact = `${figure}(v::numeric(100, 50))`;
          const isNear = `select abs($1 - ${exact}) <= abs(${exact}) * 1e-15 from public.t`;
          assert.equal(await value(isNear, String(found)), 't', `${figure} ${found}`);
        }
        await assertHistogram('numeric', v);
      }),
      RUNS,
    );
  });

  it('keep the last digits of large integers', async () => {
    await fill('bigint', ['9223372036854775807', '9223372036854775806']);
    const { v } = await profile();
    assert.equal(v.mean, '9223372036854775806.5');
    assert.match(String(v.deviation), /^0\.707106781186547/);
    await assertHistogram('bigint', v);
  });

  it('count values by their equality, not by the text that is shown', async () => {
    const long = 'x'.repeat(300);
    for (const [type, values, distinct] of [
      ['text', [`${long}a`, `${long}b`, `${long}b`], 2],
      ['numeric', ['1.0', '1.00', '2'], 2],
      ['float8', ['0', '-0'], 1],
      ['interval', ['1 day', '24 hours'], 1],
      ['numeric(5,2)[]', ['{1}', '{1.0}', '{}'], 2],
    ] as const) {
      await fill(type, [...values]);
      const { v } = await profile();
      assert.deepEqual([v.distinct, v.top[0].count], [distinct, 2], type);
    }
  });

  it('rest on an estimated row count only where the table is large, and say so', async () => {
    await fill('text', []);
    await session.query(`insert into public.t select lpad(n::text, 200, '0') from generate_series(1, 80000) as n`);
    const large = await profile();
    assert.deepEqual([large.exact, large.rowsEstimated], [false, true]);
    assert.ok(Math.abs(large.rows - 80_000) < 4000, String(large.rows));
    const whole = await profile(true);
    assert.deepEqual([whole.rows, whole.rowsEstimated, whole.v.distinct], [80_000, undefined, 80_000]);

    await session.query('delete from public.t where v::integer > 3');
    const emptied = await profile();
    assert.deepEqual([emptied.exact, emptied.rows, emptied.rowsEstimated], [true, 3, undefined]);
  });
});
