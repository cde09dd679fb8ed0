import assert from 'node:assert/strict';
import { Random } from '../../faults/random';
import type { MariaDbSession } from '../../support/mariadb';
import { ON_MYSQL } from '../../support/mariadb-install';
import { closeLogs, LOG_PRIVILEGES, loggingServer } from '../../support/mariadb-log';
import { series } from '../../support/mariadb-project';
import { changes, createProject, type Settings } from '../../support/project';
import { startProxy } from '../../support/proxy';

const LOG = { loadStrategy: 'log' };
const SEED = Number(process.env.TIDEMARK_LOG_SEED ?? 1);
const ROUNDS = Number(process.env.TIDEMARK_LOG_ROUNDS ?? 3);
const [WRITERS, IDS_EACH] = [3, 60];

/** Its login has no more than the docs ask for. */
async function logProject(sql: string, objects: Record<string, Settings> = { t: LOG }) {
  const [project, server] = await Promise.all([createProject(), loggingServer()]);
  const { name: database, session: source } = await server.createDatabase();
  await source.query(`${sql}; create user ${database} identified by 'p'; grant select on ${database}.* to ${database};
    grant ${LOG_PRIVILEGES} on *.* to ${database}`);
  project.env.SHOP_URL = server.url(database, { user: database, password: 'p' });
  project.catalog(objects);
  return { project, server, database, source };
}

/** One transaction on the writer's own ids, so that writers overlap and never deadlock. */
async function write(session: MariaDbSession, writer: number, random: Random): Promise<void> {
  const id = () => writer * IDS_EACH + random.below(IDS_EACH);
  const statement = () =>
    random.pick([
      `replace into t values (${id()}, ${random.below(1e9)})`,
      `update t set v = ${random.below(1e9)} where id = ${id()}`,
      `update ignore t set id = ${id()} where id = ${id()}`,
      `delete from t where id = ${id()}`,
    ]);
  const work = Array.from({ length: 1 + random.below(3) }, statement);
  const [xid, end] = [`'w${writer}'`, random.chance(0.85) ? 'commit' : 'rollback'];
  const pause = `do sleep(${random.below(40) / 1000})`;
  const steps = random.chance(0.2)
    ? [`xa start ${xid}`, ...work, `xa end ${xid}`, `xa prepare ${xid}`, pause, `xa ${end} ${xid}`]
    : ['begin', ...work, pause, end];
  if (random.chance(0.02)) steps.push('flush binary logs');
  await session.query(steps.join(';'));
}

describe('loads by the binary log', () => {
  afterEach(closeLogs);

  if (!ON_MYSQL) {
    it('read everything after a delete from a system-versioned parent', async () => {
      const period = 's timestamp(6) as row start, `E e` timestamp(6) as row end, period for system_time (s, `E e`),';
      for (const own of ['', period]) {
        const { project, source } = await logProject(
          `create table p (id int, v int, ${own} primary key (id)) with system versioning; insert into p (id) values (1), (2), (3);
          create table t (id int primary key, p int, foreign key (p) references p (id) on delete cascade);
          insert into t select id, id from p`,
        );
        await project.load();
        await source.query('update p set v = 1');
        assert.equal((await project.load()).method, 'log');
        await source.query('delete from p where id = 1');
        assert.deepEqual(changes(await project.load()), { deleted: 1 });
      }
    });

    it('read everything while a field is loaded that is computed from the clock', async () => {
      const { project } = await logProject(
        `create table t (id int primary key, twice int as (abs(id) * 2) virtual, seen datetime(6) as (now(6)) virtual);
        insert into t (id) values (1)`,
      );
      await project.load();
      const report = await project.load();
      assert.deepEqual(changes(report), { updated: 1 });
      assert.match(report.methodReason ?? '', /"seen" is computed/);
      project.catalog({ t: { ...LOG, fields: { seen: { enabled: false } } } });
      await project.load();
      assert.equal((await project.load()).method, 'log');
    });
  }

  it('read only the changed rows, with nothing to set up, and all of them after TRUNCATE', async () => {
    const { project, source } = await logProject(
      `create table t (id varchar(9) charset latin1, at datetime(3), v int, primary key (id, at));
      insert into t select concat('é', seq), '2024-01-01 10:00:00.5', 0 from (${series(50)}) s`,
      { t: { ...LOG, where: 'v < 9' } },
    );
    assert.match((await project.run('log', 'setup', 'shop', '--yes')).stdout, /Nothing has to be made/);
    await project.load();
    await source.query(`update t set v = 1 where id = 'é1'; update t set v = 9 where id = 'é2';
      update t set id = 'É3' where id = 'é3'; delete from t where id = 'é4'`);
    await project.load('--dry-run');
    const report = await project.load();
    assert.deepEqual(
      [report.method, report.read, changes(report)],
      ['log', 2, { inserted: 1, updated: 1, deleted: 3 }],
    );
    await project.json('verify');
    assert.match((await project.run('status')).stdout, /behind/);

    await source.query("truncate t; insert into t values ('a', now(), 1)");
    assert.equal((await project.load()).method, 'everything');
    assert.deepEqual(await project.rows(), [['a', '1']]);
  });

  it('fail with the remedy, and lose nothing, while a privilege is taken away', async () => {
    const { project, source, database } = await logProject('create table t (id int primary key, v int)');
    await project.load();
    await source.query(`insert into t values (1, 1); revoke replication slave on *.* from ${database}`);
    const error = await project.loadError();
    await source.query(/GRANT .*?;/.exec(error)?.[0] ?? assert.fail(error));
    assert.deepEqual([(await project.load()).method, await project.rows()], ['log', [['1', '1']]]);
  });

  for (const gtids of ON_MYSQL ? [false, true] : [false]) {
    it(`lose nothing to concurrent writers, kills and cut connections${gtids ? ', with GTIDs' : ''}`, async () => {
      const { project, server, database, source } = await logProject(
        `create table t (id int primary key, v int); insert into t select seq - 1, 0 from (${series(WRITERS * IDS_EACH)}) s`,
      );
      const modes = (...names: string[]) => source.query(names.map((it) => `set global gtid_mode = ${it};`).join(''));
      if (gtids) await source.query('set global enforce_gtid_consistency = ON');
      if (gtids) await modes('OFF_PERMISSIVE', 'ON_PERMISSIVE', 'ON');
      const proxy = await startProxy(server.port);
      project.catalog({ t: { ...LOG, maxDeletePercent: 100 } });
      project.env.SHOP_URL = proxy.route(project.env.SHOP_URL ?? '');
      try {
        await project.load();
        const sessions = await Promise.all(Array.from({ length: WRITERS }, () => server.session(database)));
        for (const session of sessions) await session.query('set session transaction isolation level read committed');
        let byLog = 0;
        for (let round = 0; round < ROUNDS; round++) {
          let isWriting = true;
          const writers = sessions.map(async (session, writer) => {
            const random = new Random(SEED, round, writer);
            while (isWriting) await write(session, writer, random);
          });
          try {
            await project.load();
            // As the log is asked for, amid its rows, or as their keys are looked up.
            const seeing = ['@master_binlog_checksum', `${database}\0\x01t\0`, ') in (('][round % 3] ?? '';
            await source.query(`replace into t values (-1, ${round})`);
            const run = project.start('load');
            const hit = proxy.at({ seeing }, (link) => (round % 2 ? run.kill('SIGKILL') : link.cut()));
            assert.ok(await Promise.race([hit, run.done.then(() => false)]), 'The fault hit nothing.');
            await run.done;
            await project.load();
          } finally {
            isWriting = false;
            await Promise.all(writers);
          }
          if ((await project.load()).method === 'log') byLog++;
          assert.deepEqual(
            await project.rows(),
            await source.query('select id, v from t order by id'),
            `Round ${round}`,
          );
        }
        assert.equal(byLog, ROUNDS);
      } finally {
        await proxy.close();
        if (gtids) await modes('ON_PERMISSIVE', 'OFF_PERMISSIVE', 'OFF');
      }
    });
  }
});
