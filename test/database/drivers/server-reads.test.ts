import assert from 'node:assert/strict';
import { sharedPostgres } from '../../support/postgres';
import { until } from '../../support/until';
import { endpointOf, read, requestFor, scope } from './databases';

const ENDLESS = `create view endless as select generate_series(1, 2000000000) as n`;
const END_OURS = `select pg_terminate_backend(pid) from pg_stat_activity
  where datname = current_database() and application_name = 'tidemark'`;

describe('reading from a server', () => {
  const open = scope();
  let database, login;
  beforeEach(async () => {
    database = await open.database();
    login = await (await sharedPostgres()).createLogin();
    await database.query('create table t as select 1 as id, now() as at');
  });
  const clockOf = async (source) => {
    const request = await requestFor(source, 't');
    return (await read(source, { ...request, watermark: { field: request.fields[1] } })).clock;
  };

  it("reports the server's zone, but prints values the same under any settings", async () => {
    await database.query(`create table v as select '2024-01-02 03:04Z'::timestamptz, 0.1::float8 + 0.2 as f;
      alter database ${database.name} set timezone = 'Asia/Tokyo';
      alter database ${database.name} set datestyle = 'German';
      alter database ${database.name} set extra_float_digits = -3`);
    const source = await open.source(endpointOf(database));
    assert.equal((await source.describe()).timezone, 'Asia/Tokyo');
    const { lines } = await read(source, await requestFor(source, 'v'));
    assert.deepEqual(lines, ['2024-01-02 03:04:00+00\t0.30000000000000004']);
  });

  it('finds the oldest open transaction of this database only', async () => {
    await (await (await open.database()).session()).query('begin; select');
    const [[began]] = await (await database.session()).query('begin; select now()');
    const clock = await clockOf(await open.source(endpointOf(database)));
    assert.deepEqual([clock.oldestOpen, clock.blindSpot], [began, undefined]);
    assert.equal(await database.value('select $1::timestamptz > $2', [clock.now, began]), 't');
  });

  it('names the blind spot of a login that cannot see other sessions', async () => {
    await database.query(`grant select on t to ${login.user}`);
    const source = await open.source(endpointOf(database, login));
    assert.match((await clockOf(source)).blindSpot.remedy, /pg_read_all_stats/);
    await database.query(`grant pg_read_all_stats to ${login.user}`);
    assert.equal((await clockOf(source)).blindSpot, undefined);
  });

  it('lists the fields that a login may not read, with the grant', async () => {
    await database.query(`grant select (id) on t to ${login.user}; create schema s; create table s.u (a int)`);
    const { metadata, live } = await (await open.source(endpointOf(database, login))).describe();
    const [t, u] = metadata.objects.map((object) => live.get(object).denied);
    assert.deepEqual([t.fields, u.fields], [['at'], ['a']]);
    assert.match(t.remedy, /GRANT SELECT ON "public"."t" TO "login_\d+"/);
    assert.match(u.remedy, /GRANT USAGE ON SCHEMA "s"/);
  });

  for (const privilege of ['select', 'select (id)']) {
    it(`does not see a table empty that is being refilled, with ${privilege}`, async () => {
      await database.query(`grant ${privilege} on t to ${login.user}`);
      const source = await open.source(endpointOf(database, login));
      const request = await requestFor(source, 't');
      const writer = await database.session();
      await writer.query('begin; truncate t; insert into t values (2)');
      const reading = read(source, { ...request, fields: request.fields.slice(0, 1) });
      await until('the read to wait', () => database.value(`select 1 from pg_locks where not granted`));
      await writer.query('commit');
      assert.deepEqual((await reading).lines, ['2']);
    });
  }

  it('fails where row security hides rows, unless that is accepted', async () => {
    await database.query(`insert into t values (2); grant select on t to ${login.user};
      alter table t enable row level security; create policy p on t using (id = 2)`);
    const source = await open.source(endpointOf(database, login));
    const request = await requestFor(source, 't');
    await assert.rejects(read(source, request), /rowSecurity: accept/);
    const accepting = { ...request, options: { rowSecurity: 'accept' } };
    const { lines, warnings } = await read(source, accepting);
    assert.deepEqual([lines, warnings.length], [['2\t\\N'], 1]);
    assert.deepEqual((await read(await open.source(endpointOf(database)), accepting)).warnings, []);
  });

  it('fails when the source connection ends in mid-read, and reads the next object', async () => {
    await database.query(ENDLESS);
    const source = await open.source(endpointOf(database));
    const reading = source.read(await requestFor(source, 'endless'), async ({ data }) => {
      let ending;
      for await (const chunk of data) ending ??= chunk.length > 0 && (await database.query(END_OURS));
    });
    await assert.rejects(reading, /Connection "shop" was lost/);
    assert.equal((await read(source, await requestFor(source, 't'))).lines.length, 1);
  });

  it('fails when a late row fails', async () => {
    await database.query('create view late as select 1 / (100000 - n) from generate_series(1, 100000) n');
    const source = await open.source(endpointOf(database));
    await assert.rejects(read(source, await requestFor(source, 'late')), { code: '22012' });
  });

  it('fails when the target connection ends in mid-copy, and lets go of the source', async () => {
    await database.query(ENDLESS);
    const target = await open.database();
    await target.query('create table u (n int)');
    const [source, session] = [await open.source(endpointOf(database)), await open.session(endpointOf(target))];
    const copying = source.read(await requestFor(source, 'endless', { format: 'binary' }), ({ format, data }) =>
      session.copyIn({ table: 'public.u', columns: ['n'], format }, data),
    );
    const failing = assert.rejects(copying, /was lost/);
    await until('rows', () =>
      target.value('select 1 from pg_stat_progress_copy where tuples_processed > 0 and relid > 0'),
    );
    await target.query(END_OURS);
    await failing;
    assert.equal(session.usable, false);
    await database.query('drop view endless');
  });

  it('fails when the target connection ends while no rows are coming', async () => {
    const session = await open.session(endpointOf(database));
    const stalled = { [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => undefined) }) };
    const failing = assert.rejects(
      session.copyIn({ table: 'public.t', columns: ['id'], format: 'text' }, stalled),
      /lost/,
    );
    await database.query(END_OURS);
    await failing;
  });
});
