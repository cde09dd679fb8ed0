import assert from 'node:assert/strict';
import { connect, createServer, type AddressInfo, type Server } from 'node:net';
import { pipeline } from 'node:stream';
import { Gate, GATE_FUNCTION } from '../../support/gate';
import { postgresMajor, type Side } from '../../support/postgres';
import { changes, createProject, type Project } from '../../support/project';
import { until } from '../../support/until';
import { choose, populate } from '../workspace/structure-fixture';
import { loaded, projectWith, TWO_ROWS } from './tables';

const [SOURCE, TARGET] = [postgresMajor('source'), postgresMajor('target')];
const relays: Server[] = [];

/** Has one of the project's servers give another `server_version_num`, of as many digits. */
async function posingAs(project: Project, side: Side, version: string): Promise<void> {
  const database = project[side];
  const asValue = (text: string) => `\0\0\0\x06${text}`;
  const real = asValue((await database.value('show server_version_num')) ?? '');
  async function* rewritten(packets: AsyncIterable<Buffer>) {
    for await (const packet of packets) {
      yield Buffer.from(packet.toString('latin1').replaceAll(real, asValue(version)), 'latin1');
    }
  }
  const relay = createServer((client) => {
    pipeline(client, connect(database.port, '127.0.0.1'), rewritten, client, () => undefined);
  });
  relays.push(relay);
  await new Promise<void>((resolve) => relay.listen(0, '127.0.0.1', resolve));
  const url = database.url.replace(`:${database.port}/`, `:${(relay.address() as AddressInfo).port}/`);
  project.env[side === 'source' ? 'SHOP_URL' : 'LAKE_URL'] = url;
}

describe('versions of PostgreSQL', () => {
  afterEach(() => relays.splice(0).forEach((relay) => relay.close()));

  for (const [side, version, message] of [
    ['source', '120003', /"shop" is PostgreSQL 12, but a source must be 13 or later\. Upgrade/],
    ['source', '090503', /"shop" is PostgreSQL 9\.5, but a source must be 13 or later\. Upgrade/],
    ['target', '140009', /"lake" is PostgreSQL 14, but a target must be 15 or later\. Upgrade/],
  ] as const) {
    it(`refuses ${version} as the ${side}`, async () => {
      const project = await projectWith(TWO_ROWS);
      await posingAs(project, side, version);
      const { code, stdout, stderr } = await project.run('load');
      assert.notEqual(code, 0);
      assert.match(stdout + stderr, message);
      assert.ok(!(await project.targetSchemas()).includes('shop'));
    });
  }

  it('sends intervals as text only where one side alone has infinite ones', async () => {
    const project = await projectWith(`create table t (id int primary key, v interval[]);
      insert into t values (1, '{"-1 mon +2147483647 days -00:00:00.000001"}')`);
    const statements = async () => JSON.stringify(await project.load('--dry-run'));
    await posingAs(project, 'target', '160000');
    await posingAs(project, 'source', '130000');
    assert.match(await statements(), /format binary/);
    await posingAs(project, 'source', '170000');
    assert.match(await statements(), /format text/);
    await project.load();
    assert.equal(await loaded(project), '1:{"-1 mons +2147483647 days -00:00:00.000001"}');
  });

  it('sends a tsvector as text only to a target that would store stray bytes after it', async () => {
    const project = await projectWith(`create table t as select 1 id, 'a:1,2'::tsvector v`);
    for (const [version, format] of [
      ['150004', 'text'],
      ['150005', 'binary'],
      ['160000', 'text'],
    ] as const) {
      await posingAs(project, 'target', version);
      assert.match(JSON.stringify(await project.load('--dry-run')), new RegExp(`format ${format}`));
    }
  });

  it('matches a NULL key in an heir that is without the NOT NULL of its parent', async () => {
    const notNull = SOURCE >= 18 ? 'not null no inherit' : 'not null';
    const project = await projectWith(
      `create table t (id int ${notNull}, v text); create table child () inherits (t);
       alter table child alter id drop not null; insert into t values (1, 'a'); insert into child values (null, 'b')`,
      { candidateKey: 'id' },
    );
    await project.load();
    await project.source.query(`update child set v = 'c'`);
    assert.deepEqual(changes(await project.load()), { updated: 1 });
    assert.equal(await loaded(project), '1:a :c');
  });

  if (SOURCE >= 17) {
    const INFINITE = `create table t (id int primary key, v interval);
      insert into t values (1, 'infinity'), (2, '-infinity'), (3, '1 day')`;

    it('carries an infinite interval, or refuses it where the target has none', async () => {
      const project = await projectWith(INFINITE);
      if (TARGET < 17) {
        assert.match(await project.loadError(), /"v" holds an infinite interval.*isfinite/);
        project.catalog({ t: { where: 'isfinite(v)' } });
      }
      await project.load();
      assert.equal(await loaded(project), TARGET < 17 ? '3:1 day' : '1:infinity 2:-infinity 3:1 day');
      await project.json('profile', 'shop.t');
    });

    it("outlasts the servers' transaction_timeout", async () => {
      const project = await projectWith(`${GATE_FUNCTION} create view t as select 1 id, 'a' v where gate()`);
      const gate = await Gate.close(project.source);
      const watcher = await project.source.session();
      for (const database of TARGET >= 17 ? [project.source, project.target] : [project.source]) {
        await database.query(`alter database ${database.name} set transaction_timeout = '2s'`);
      }
      const running = project.start('load');
      const waited = `select from pg_stat_activity
        where datname = current_database() and wait_event = 'advisory' and xact_start < now() - interval '3s'`;
      await until('a long transaction', async () => (await watcher.query(waited)).length);
      await gate.open();
      const { code, stderr } = await running.done;
      assert.deepEqual([code, /trying again/.test(stderr)], [0, false]);
    });
  }

  if (SOURCE >= 18) {
    it('loads a virtual generated column, and a NULL from before a NOT NULL that is NOT VALID', async () => {
      const project = await projectWith(
        `create table t (id int, n int, v int generated always as (n * 2) virtual);
         insert into t values (1, 1), (null, 2); alter table t add not null id not valid`,
        { candidateKey: 'id' },
      );
      await project.load();
      await project.source.query('update t set n = 5 where id = 1');
      assert.deepEqual(changes(await project.load()), { updated: 1 });
      assert.equal(await loaded(project), '1:10 :4');
    });

    it('makes no plain foreign key in a sandbox of one over a period or one that is not enforced', async () => {
      const project = await createProject(`
        create table kinds (id int primary key);
        create table rooms (id int4range, during daterange, primary key (id, during without overlaps));
        create table t (kind int references kinds not enforced, room int4range, during daterange,
          foreign key (room, period during) references rooms (id, period during));
        insert into rooms values ('[1,2)', '[2024-01-01,2025-01-01)')`);
      choose(project, ['*']);
      assert.equal(await populate(project), '');
      const sql = `insert into qa.t values (7, '[1,2)', '[2024-03-01,2024-04-01)') returning kind`;
      assert.equal(await project.target.value(sql), '7');
    });
  }

  if (TARGET >= 18) {
    it("keeps a virtual column and a named NOT NULL that were added to the target's table", async () => {
      const project = await projectWith(`create table t (id int, v text); insert into t values (1, 'a')`);
      await project.load();
      await project.target.query(
        'alter table shop.t add loud text generated always as (upper(v)) virtual, add constraint has_id not null id',
      );
      await project.source.query(`update t set v = 'b'`);
      await project.load();
      assert.deepEqual(await project.rows('t', 'id, loud'), [['1', 'B']]);
    });
  }
});
