import assert from 'node:assert/strict';
import { startMariaDb } from '../../support/mariadb';
import { ON_MYSQL } from '../../support/mariadb-install';
import { closeLogs, followed, LOG_PRIVILEGES, LOGGING, LogReader } from '../../support/mariadb-log';
import { until } from '../../support/until';

const TABLES = 'create table t (id int primary key, v int); create table u like t; insert into t values (1, 0);';
const REPLICA = ON_MYSQL ? 'replica' : 'slave';

describe('what the binary log does not show', () => {
  afterEach(closeLogs);

  it('means a whole read of the table that a statement names, and of no other', async () => {
    const { database, after } = await followed(`create table t (id int primary key, v int)
        partition by range (id) (partition a values less than (10), partition b values less than (20));
      create table u (id int primary key, v int); create table spare (id int, v int, unique (v), key (id))`);
    const statements = {
      'TRUNCATE for t': [
        'truncate t',
        '/* tidy */ TRUNCATE TABLE`t`',
        `use mysql; truncate ${database}.t; use ${database}`,
      ],
      'ALTER for t': [
        'alter table t truncate partition a',
        'alter table t drop partition b',
        '/*!40000 ALTER TABLE t remove partitioning */',
        'alter table t add w int first',
      ],
      'RENAME for t': ['rename table t to t_old, t_old to t'],
      'DROP for t': ['drop table t; create table t like u'],
    };
    for (const [reason, list] of Object.entries(statements))
      for (const sql of list) assert.deepEqual([sql, await after(sql)], [sql, { t: `the log has ${reason}` }]);
    const harmless = `create table t2 like t; create table t3 (id int, foreign key (id) references t (id)); drop table t3;
      create table t4 as select * from t; truncate t2; analyze table t; create index v on t (v);
      create view w as select * from t; create trigger g before insert on t for each row set new.v = 1;
      create user ${database}; grant select on t to ${database}; create database x${database}; use x${database};
      create table t (id int); insert into t values (1); truncate t; drop database x${database}; use ${database};
      begin; insert into u values (1, 1); savepoint s; insert into t2 values (1, 1); rollback to s; commit`;
    assert.deepEqual(await after(harmless), { u: ['1'] });
    assert.match(
      String((await after(`drop database ${database}; create database ${database}; use ${database}; ${TABLES}`)).u),
      /DROP DATABASE/,
    );
  });

  it('means a whole read after a session logged a statement, or rows without names', async () => {
    const { after } = await followed(
      `${TABLES} create trigger g after update on t for each row insert into u values (1, 1)`,
    );
    const logged = await after("set binlog_format = STATEMENT; update t set v = 12345; set binlog_format = 'ROW'");
    assert.match(String(logged.u), /as a statement/);
    assert.doesNotMatch(String(logged.t), /12345/);
    const unnamed = await after(`set global binlog_row_metadata = MINIMAL; insert into t values (2, 0);
      set global binlog_row_metadata = FULL`);
    assert.deepEqual(unnamed, { t: 'the log has changes from a time when `binlog_row_metadata` was not FULL' });
  });

  it("means a whole read after a foreign key's action, for a login that may only read", async () => {
    const { server, database, session } = await followed(`create table a (id int primary key, v int);
      create table b (id int primary key, a int, foreign key (a) references a (id) on delete cascade);
      create table c (id int primary key, b int, foreign key (b) references b (id) on delete set null on update cascade);
      create table d (id int primary key, a int, foreign key (a) references a (id));
      create table tree (id int primary key, up int, foreign key (up) references tree (id) on delete cascade);
      insert into a values (1, 0), (2, 0); insert into b values (1, 1); insert into c values (1, 1);
      insert into tree values (1, null), (2, 1)`);
    await session.query(`create user ${database} identified by 'p';
      grant ${LOG_PRIVILEGES} on *.* to ${database}; grant select on c to ${database}`);
    const open = () => LogReader.open(server, database, { user: database, password: 'p' });
    const narrow = await open();
    for (const parent of ['b', 'a']) {
      const [problem = '', ...others] = await narrow.problems();
      assert.match(problem, new RegExp(`foreign keys of ${parent}`));
      assert.deepEqual(others, []);
      await session.query(problem.slice(problem.indexOf('GRANT')));
    }
    assert.deepEqual(await narrow.problems(), []);
    await session.query(`grant select on ${database}.* to ${database}`);
    const reader = await open();
    await reader.next();
    const after = (sql: string) => session.query(sql).then(() => reader.next());
    const by = (table: string) =>
      `a change of ${table} can have set off a foreign key's action, which the log does not show`;
    assert.deepEqual(await after('update a set v = 1; update a set id = 3 where id = 2; insert into b values (2, 1)'), {
      a: ['1', '2', '3'],
      b: ['2'],
    });
    assert.deepEqual(await after('update b set id = 5 where id = 1'), { b: ['1', '5'], c: by('b') });
    assert.deepEqual(await after('delete from a where id = 1'), { a: ['1'], b: by('a'), c: by('a') });
    assert.deepEqual(await after('delete from tree where id = 1'), { tree: by('tree') });
  });

  it('means a whole read of the objects whose log was purged, reset, or that of another server', async () => {
    const { session, reader, after } = await followed(TABLES);
    await session.query('flush binary logs');
    await reader.next('t');
    await until('the old files to go', async () => {
      const files = await session.query('show binary logs');
      await session.query(`purge binary logs to '${files.at(-1)?.[0]}'`);
      return files.length === 1;
    });
    const purged = await after('update t set v = 1');
    assert.deepEqual(purged.t, ['1']);
    assert.match(String(purged.u), /binlog\.\d+ was purged/);
    const reset = ON_MYSQL ? 'reset binary logs and gtids' : 'reset master';
    assert.match(String((await after(reset)).t), /was reset/);
    assert.match(String((await after(`${reset}; ${'update t set v = v + 1;'.repeat(20)}`)).t), /was reset/);
    reader.positions.set('t', reader.positions.get('t')?.replace('mysql:', 'mysql:0'));
    assert.deepEqual(await reader.next(), { t: "the last load read another server's log" });
  });

  it('is given again once a prepared XA transaction commits', async () => {
    const { server, database, session, reader, after } = await followed(TABLES);
    await after("xa start 'a', 'b', 7; insert into t values (2, 0); xa end 'a', 'b', 7; xa prepare 'a', 'b', 7");
    const late = await LogReader.open(server, database);
    const other = await server.session(database);
    await other.query('insert into u values (1, 0); flush binary logs');
    assert.deepEqual((await reader.next()).u, ['1']);
    await late.next();
    assert.deepEqual([await after("xa commit 'a', 'b', 7"), await reader.next()], [{ t: ['2'] }, {}]);
    assert.match(String((await late.next()).t), /XA transaction/);
    await session.query("xa start 'c'; insert into t values (3, 0); xa end 'c'; xa commit 'c' one phase");
    assert.deepEqual([await reader.next(), await reader.next()], [{ t: ['3'] }, {}]);
  });

  it('is an error with its remedy, where a setting or a privilege is at fault', async () => {
    const { server, database, session, reader } = await followed(`${TABLES} create user logless identified by 'p';
      grant select on *.* to logless`);
    const wrong = [
      ['binlog_format', 'MIXED', 'ROW'],
      ['binlog_row_metadata', 'MINIMAL', 'FULL'],
      ...(ON_MYSQL ? [['binlog_order_commits', 'OFF', 'ON']] : []),
    ];
    for (const [name, bad, good] of wrong) {
      await session.query(`set global ${name} = '${bad}'`);
      const problems = await reader.problems().finally(() => session.query(`set global ${name} = '${good}'`));
      assert.match(problems.join('\n'), new RegExp(`^\`${name}\` is ${bad}.* ${name} = '${good}';.*$`));
    }
    const problemsOfLogless = async () =>
      (await LogReader.open(server, database, { user: 'logless', password: 'p' })).problems();
    await session.query('grant replication client on *.* to logless');
    const problems = await problemsOfLogless();
    assert.match(problems[0] ?? '', /GRANT REPLICATION SLAVE, .* ON \*\.\* TO 'logless'@'%';/);
    for (const problem of problems) await session.query(problem.slice(problem.indexOf('GRANT')));
    assert.deepEqual(await problemsOfLogless(), []);
    await session.query('alter table u engine = memory');
    assert.match((await reader.problems()).join(), /MEMORY table/);
  });

  it('is an error on a server whose log is filtered, or lacks what it replicates', async () => {
    const server = await startMariaDb({ args: [...LOGGING, '--binlog-ignore-db=mysql', `--log-${REPLICA}-updates=0`] });
    try {
      const { name, session } = await server.createDatabase();
      // It is never started.
      await session.query(
        `change ${ON_MYSQL ? 'replication source to source' : 'master to master'}_host = '127.0.0.1'`,
      );
      const problems = await (await LogReader.open(server, name)).problems();
      assert.match(problems.join('\n'), /^.*filtered by `binlog_ignore_db`.*\n.*Add `log_\w+_updates = ON`.*$/);
      await server.restart(['--skip-log-bin', `--skip-${REPLICA}-start`]);
      assert.match((await (await LogReader.open(server, name)).problems())[0] ?? '', /The binary log is off/);
    } finally {
      server.remove();
    }
  });
});
