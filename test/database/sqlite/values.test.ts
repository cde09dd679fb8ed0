import assert from 'node:assert/strict';
import { runSql, sqliteProject } from './fixture';

const UUID = '123e4567-e89b-12d3-a456-426614174000';

describe('values from SQLite', () => {
  it('takes blobs as text or a UUID where `type` says so, also among texts', async () => {
    const [text, bytes] = ["cast('Café' as blob)", `x'${UUID.replaceAll('-', '')}'`];
    const project = await sqliteProject(
      `create table t (id integer primary key, v, u, mixed_v, mixed_u);
       insert into t values (1, ${text}, ${bytes}, ${text}, ${bytes}), (2, null, null, 'a', '${UUID}');`,
      { fields: { v: { type: 'text' }, u: { type: 'uuid' }, mixed_v: { type: 'text' }, mixed_u: { type: 'uuid' } } },
    );
    await project.load();
    assert.deepEqual(await project.rows('t', 'id, v, u, mixed_v, mixed_u'), [
      ['1', 'Café', UUID, 'Café', UUID],
      ['2', null, null, 'a', UUID],
    ]);
  });

  it("takes a time with no zone, among others with one, to be in the source's timezone", async () => {
    const project = await sqliteProject(`create table t (id integer primary key, at);
      insert into t values (1, '2024-07-01T12:00Z'), (2, '2024-01-01');`);
    project.catalog(
      { t: { mergeStrategy: 'incremental', watermark: 'at', lookback: '1s' } },
      { timezone: 'Etc/GMT+5' },
    );
    await project.load();
    runSql(project, "insert into t values (3, '2024-07-01T08:00');");
    await project.load();
    assert.deepEqual((await project.rows('t', 'at')).flat(), [
      '2024-01-01 05:00:00+00',
      '2024-07-01 12:00:00+00',
      '2024-07-01 13:00:00+00',
    ]);
  });

  it('delivers large values exactly, though it sends them in pieces', async () => {
    const text = `replace(hex(zeroblob(40000)), '00', 'é\\' || char(9, 10, 127754))`;
    const project = await sqliteProject(
      `create table t (id integer primary key, v text, b blob, mixed, at int);
       insert into t values (1, ${text}, cast(${text} as blob), cast(${text} as blob), 1), (2, '', x'', '#0', 2),
         (3, ${text} || char(0), x'', null, 3);`,
      { mergeStrategy: 'incremental', watermark: 'at', rejectionThreshold: 1 },
    );
    assert.equal((await project.load()).rejected, 1);
    const expected = 'é\\\t\n🌊'.repeat(40_000);
    const hex = `\\x${Buffer.from(expected).toString('hex')}`;
    const rows = [
      ['1', expected, hex, hex],
      ['2', '', '\\x', '#0'],
    ];
    assert.deepEqual(await project.rows('t', 'id, v, b, mixed'), rows);
    const queried = await project.json('query', '--connection', 'shop', 'select id, v, b, mixed from t where id < 3');
    assert.deepEqual(queried.rows, rows);
  });

  it('rejects a row that is too large, by its key, its field and the limit', async () => {
    const project = await sqliteProject(`create table s (id integer primary key, size);
      insert into s values (1, 1), (2, 268000001); create view t as select id, zeroblob(size) as v from s;`);
    project.catalog({ t: { candidateKey: 'id' } });
    assert.match(await project.loadError(), /\(id\) = \(2\), field "v": The row is larger than the 536 MB.*"where"/);
  });
});
