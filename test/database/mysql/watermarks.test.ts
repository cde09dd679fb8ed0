import assert from 'node:assert/strict';
import { closeMariaDbSessions, mariaDbProject } from '../../support/mariadb-project';
import { until } from '../../support/until';

const INCREMENTAL = { mergeStrategy: 'incremental', watermark: 'at' };
const table = (type: string) => `create table t (id int primary key, v text, at ${type} null, key (at))`;

describe('watermarks and filters on MariaDB', () => {
  afterEach(closeMariaDbSessions);

  for (const type of ['timestamp(6)', 'datetime(6)']) {
    it(`picks up a slow commit by its ${type}`, async () => {
      const { project, source, server, database } = await mariaDbProject(`${table(type)}; set time_zone = system`);
      const slow = await server.session(database);
      await slow.query("set time_zone = system; begin; insert into t values (1, 'slow', now(6))");
      await source.query(
        "do sleep(3); insert into t values (2, 'quick', now(6)), (3, 'old', now() - interval 1 minute)",
      );
      project.catalog({ t: INCREMENTAL });
      assert.deepEqual((await project.load()).warnings, []);
      await slow.query('commit');
      const { read, inserted } = await project.load();
      assert.deepEqual({ read, inserted }, { read: 2, inserted: 1 });
    });

    for (const settings of type === 'timestamp(6)' ? [{}] : [{}, { timezone: 'America/New_York' }]) {
      it(`picks up a ${type} from before a wait for the table's lock, with ${JSON.stringify(settings)}`, async () => {
        const { project, source, server, database } = await mariaDbProject(`${table(type)}; set time_zone = system`);
        const slow = await server.session(database);
        await source.query("insert into t values (3, 'old', now() - interval 1 minute); lock tables t write");
        const queued = slow.query("set time_zone = system; begin; insert into t values (1, 'slow', now(6))");
        const waited =
          "select 1 from information_schema.processlist where state like 'Waiting for table%' and time >= 4";
        await until('a long wait', async () => (await source.query(waited))[0]);
        await source.query("insert into t values (2, 'quick', now(6)); unlock tables");
        await queued;
        project.catalog({ t: INCREMENTAL }, settings);
        assert.deepEqual((await project.load()).warnings, []);
        await slow.query('commit');
        const { read, inserted } = await project.load();
        assert.deepEqual({ read, inserted }, { read: 2, inserted: 1 });
      });
    }

    it(`reads a row whose ${type} is NULL or a zero date`, async () => {
      const { project, source } = await mariaDbProject(
        `${table(type)}; insert into t values (1, 'a', '2025-01-01'), (2, 'b', '2020-01-01')`,
      );
      project.catalog({ t: INCREMENTAL });
      await project.load();
      await source.query(`set sql_mode = 'ALLOW_INVALID_DATES';
        insert into t values (3, 'c', null), (4, 'd', 0), (5, 'e', '2024-06-00'), (6, 'f', '2024-02-31')`);
      const { read, inserted } = await project.load();
      assert.deepEqual({ read, inserted }, { read: 5, inserted: 4 });
    });
  }

  it('checks below the watermark for a login without PROCESS, a replica and a prepared transaction', async () => {
    const { project, source, server, database } = await mariaDbProject(
      `${table('datetime')}; insert into t values (2, 'b', '2024-01-01')`,
    );
    const warning = async () => (await project.load()).warnings.join();
    project.catalog({ t: INCREMENTAL });
    await project.load();
    await source.query("xa start 'x'; insert into t values (1, 'a', null); xa end 'x'; xa prepare 'x'");
    assert.match(await warning().finally(() => source.query("xa rollback 'x'")), /prepared XA/);
    await source.query('set global read_only = 1');
    assert.match(await warning().finally(() => source.query('set global read_only = 0')), /replica/);
    await source.query(`create user plain identified by 'p'; grant select on ${database}.* to plain`);
    project.env.SHOP_URL = server.url(database, { user: 'plain', password: 'p' });
    // Such a login knows the table by another sign.
    assert.match(await warning(), /Read everything again/);
    assert.match(await warning(), /PROCESS/);
  });

  it("evaluates a filter in UTC, or in the source's timezone, and keeps a repeated hour's instants", async () => {
    const { project, source } = await mariaDbProject(`${table('timestamp')};
      insert into t values (1, 'a', '2024-11-03 05:30'), (2, null, '2024-11-03 06:30'), (3, 'c', 0)`);
    project.catalog({ t: { where: "at > '2024-11-03 06:00' and v <=> null" } });
    await project.load();
    assert.deepEqual(await project.rows('t', 'id'), [['2']]);
    project.catalog({ t: { ...INCREMENTAL, where: "at < '2024-11-03 03:00'" } }, { timezone: 'America/New_York' });
    await project.load();
    await source.query("insert into t values (4, 'd', '2024-11-03 06:45')");
    assert.equal((await project.load()).read, 3);
    assert.deepEqual((await project.rows('t', 'at')).flat(), [
      ...['05:30', '06:30', '06:45'].map((time) => `2024-11-03 ${time}:00+00`),
      null,
    ]);
    project.catalog({ t: { where: "at < '2024-11-03 03:00'" } }, { timezone: 'Asia/Tokyo' });
    assert.match(await project.loadError(), /does not know the time zone Asia\/Tokyo.*mysql_tzinfo_to_sql/);
  });

  it('leaves the target intact when the connection ends in mid-read, or the filter matches nothing', async () => {
    const { project, source } = await mariaDbProject(`${table('datetime')}; insert into t values (1, 'a', null)`);
    project.catalog({ t: {} });
    await project.load();
    project.catalog({ t: { where: 'id < 0' } });
    assert.match(await project.loadError(), /--allow-deletes/);
    project.catalog({ t: { where: 'get_lock(database(), 600) = 1' } });
    await source.query('select get_lock(database(), 0)');
    const running = project.start('load');
    const sleeper = "select id from information_schema.processlist where state = 'User lock'";
    await source.query(`kill ${await until('the read', async () => (await source.query(sleeper))[0]?.[0])}`);
    await source.query('select release_lock(database())');
    const { code, stderr } = await running.done;
    assert.equal(code, 0);
    assert.match(stderr, /trying again.*"shop" was lost/);
    assert.deepEqual(await project.rows(), [['1', 'a']]);
  });
});
