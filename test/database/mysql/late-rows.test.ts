import assert from 'node:assert/strict';
import { closeMariaDbSessions, mariaDbProject } from '../../support/mariadb-project';
import { itFindsLateRows, type PlainSource } from '../load/late-rows-suite';

async function plainSource(sql: string): Promise<PlainSource> {
  const { project, source, server, database } = await mariaDbProject(sql);
  const user = `only_${database}`;
  await source.query(`create user ${user} identified by 'p'; grant select on ${database}.* to ${user}`);
  project.env.SHOP_URL = server.url(database, { user, password: 'p' });
  return { project, source, slow: await server.session(database) };
}

describe('rows below the watermark on MariaDB, for a login with only SELECT', () => {
  afterEach(closeMariaDbSessions);

  itFindsLateRows(plainSource, 'datetime');

  it('sums up values of every kind as the target does, so that no equal row is read again', async () => {
    const values = `18446744073709551615, 10.50, 0.1, -1.25e10, b'101', 2024, '-26:00:00.5', '2024-02-29',
      '2024-01-01 10:00:00.120', 'Łódź', 'é', 'b', x'00ff', '{"a": 1}', 7, null`;
    const { project, source } = await plainSource(`create table t (code varchar(9), id bigint, at timestamp null,
        big bigint unsigned, d decimal(6,2), f float, g double, bits bit(3), y year, span time(1), day date,
        moment datetime(3), word text character set utf8mb4, old char(3) character set latin1, e enum('a', 'b'),
        raw blob, doc json, padded int(5) zerofill, nothing text, primary key (code, id));
      insert into t values ('é', 9007199254740992, '2024-01-01', ${values}), ('z', 1, '2024-06-01', ${values})`);
    project.catalog({ t: { mergeStrategy: 'incremental', watermark: 'at' } });
    await project.load();
    assert.equal((await project.load()).read, 1);
    await source.query(`insert into t values ('é', 9007199254740993, '2024-01-01', ${values})`);
    const { read, inserted, warnings } = await project.load();
    assert.deepEqual({ read, inserted }, { read: 2, inserted: 1 });
    assert.match(warnings.join(), /grant it PROCESS/);
  });
});
