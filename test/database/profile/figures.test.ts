import assert from 'node:assert/strict';
import { postgresMajor } from '../../support/postgres';
import { createProject } from '../../support/project';
import { AWKWARD_TABLE } from '../load/awkward-values';
import { extremesIn } from '../load/extreme-values';
import { profileOf, sampleOf } from './jobs';

const mixed = (rows) => `create table t as select n as id, n % 7 as few, nullif(n % 4, 0) * 1.25 as amount,
    repeat('é', n % 13) as word, date '2024-01-01' + n % 20 as day,
    timestamptz '2024-01-01 00:00+00' + n % 101 * interval '1 hour' as at, null::int as nothing
  from generate_series(1, ${rows}) as n`;

async function loaded(sql, top = {}) {
  const project = await createProject(sql);
  project.catalog({ t: { sampleProbability: 1 } }, {}, top);
  assert.deepEqual((await project.load()).warnings, []);
  return project;
}

function assertNear(actual, expected, share) {
  assert.ok(Math.abs(actual - expected) <= Math.abs(expected) * share, `${actual} is not near ${expected}`);
}

async function assertEqualsSql({ source }, { fields }) {
  for (const { name, nulls, distinct, min, max, mean, deviation, lengths, top, histogram } of fields) {
    const [expected] = await source.query(
      `select count(*) - count(${name}), count(distinct ${name}), min(${name}), max(${name}) from t`,
    );
    assert.deepEqual([String(nulls), String(distinct), min, max], expected, name);
    const frequent = await source.query(
      `select ${name}, count(*) from t where ${name} is not null group by 1 order by 2 desc, 1 limit 10`,
    );
    assert.deepEqual(
      top.map(({ value, count }) => [value, String(count)]),
      name === 'id' ? [] : frequent,
    );
    if (mean) assertNear(Number(mean), Number(await source.value(`select avg(${name}) from t`)), 1e-12);
    if (mean) assertNear(Number(deviation), Number(await source.value(`select stddev(${name}) from t`)), 1e-12);
    if (lengths) assertNear(lengths.mean, Number(await source.value(`select avg(length(${name})) from t`)), 1e-12);
    const value = lengths ? `length(${name})` : name;
    for (const [index, { from, to, count }] of histogram.entries()) {
      const next = histogram[index + 1]?.from;
      const within = `${value} between '${from}' and '${to}'${next ? ` and ${value} < '${next}'` : ''}`;
      assert.equal(String(count), await source.value(`select count(*) from t where ${within}`), within);
    }
    const counted = histogram.reduce((sum, { count }) => sum + count, nulls);
    assert.equal(String(counted), await source.value('select count(*) from t'));
  }
}

describe('the figures of a profile', () => {
  it('equal independent SQL on a small table', async () => {
    const project = await loaded(mixed(500));
    const profile = await profileOf(project);
    assert.deepEqual([profile.exact, profile.rows, profile.fields.length], [true, 500, 7]);
    assert.equal(profile.field.few.mean, '2.994');
    await assertEqualsSql(project, profile);
  });

  it('are marked as estimates on a large table, until --exact reads all', async () => {
    const project = await loaded(mixed(60_000));
    const { exact, rows, sampledRows, field } = await profileOf(project);
    assert.deepEqual([exact, rows, field.id.distinct, field.few.distinct], [false, 60_000, 60_000, 7]);
    assert.ok(sampledRows < 5000);
    assertNear(field.amount.nulls, 15_000, 0.1);
    assertNear(field.amount.top[0].count, 15_000, 0.1);
    assert.match((await project.run('profile', 'shop.t')).stdout, /estimated[^]*~60,000/);
    assert.equal((await sampleOf(project)).rows.length, 1000);
    await assertEqualsSql(project, await profileOf(project, '--exact'));
    assert.equal((await profileOf(project)).exact, true);
  });

  it('leave NaN and the infinities out of a mean, and survive what overflows a float', async () => {
    const endless = postgresMajor('source') >= 14 ? 'Infinity' : 'NaN';
    const project = await loaded(`create table t (f float8, n numeric, big text, doc json);
      insert into t values (1e308, 'NaN', repeat('x', 1000000), '{}'), (-1e308, '${endless}', '', '{}'),
        ('NaN', 1, null, '[]'), ('-Infinity', 3, null, null)`);
    const { f, n, big, doc } = (await profileOf(project)).field;
    assert.deepEqual([f.min, f.max, f.mean, f.deviation], ['-Infinity', 'NaN', '0', '1.414213562373095e+308']);
    assert.deepEqual([n.distinct, n.mean], [endless === 'NaN' ? 3 : 4, '2']);
    assert.deepEqual([big.max, big.lengths], [`${'x'.repeat(200)}…`, { min: 0, max: 1e6, mean: 5e5 }]);
    assert.deepEqual([doc.min, doc.top[0]], [null, { value: '{}', count: 2 }]);
    assert.equal((await sampleOf(project)).rows[0][2], `${'x'.repeat(1000)}…`);
  });

  it('are taken of the extremes of every type', async () => {
    const types = Object.entries(extremesIn(postgresMajor('source')));
    const project = await createProject(`create table t (${types.map(([type], index) => `c${index} ${type}`)})`);
    const session = await project.source.session();
    for (const [index, [, values]] of types.entries()) {
      for (const value of values) await session.query(`insert into t (c${index}) values ($1)`, [value]);
    }
    project.catalog({ t: {} });
    assert.deepEqual((await project.load()).warnings, []);
    const { rows, fields } = await profileOf(project);
    assert.deepEqual(
      fields.map(({ nulls }) => rows - nulls),
      types.map(([, values]) => values.length),
    );
  });

  it('are the same in the embedded database as on a server', async () => {
    const project = await loaded(AWKWARD_TABLE);
    const { fields } = await profileOf(project);
    project.catalog({ t: {} }, {}, { target: undefined });
    assert.deepEqual((await project.load()).warnings, []);
    assert.deepEqual((await profileOf(project)).fields, fields);
  });

  it('cover the widest table', async () => {
    const columns = Array.from({ length: 1599 }, (_, index) => `${index}::int2 as c${index}`);
    const project = await loaded(`create table t as select ${columns}`);
    const { fields } = await profileOf(project);
    assert.deepEqual([fields.length, fields[1598].max], [1599, '1598']);
    assert.equal((await sampleOf(project)).rows[0][1598], '1598');
  });
});
