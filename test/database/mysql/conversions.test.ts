import assert from 'node:assert/strict';
import { closeMariaDbSessions, mariaDbProject } from '../../support/mariadb-project';
import { changes, createProject } from '../../support/project';

const UUID = '123e4567-e89b-12d3-a456-426614174000';
const typed = (types: Record<string, string>) =>
  Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]));

describe('a `type` on bytes, bits and zoneless times', () => {
  afterEach(closeMariaDbSessions);

  it("takes MariaDB's bytes as text or a UUID, and its bits as a number", async () => {
    const { project } = await mariaDbProject(`
      create table t (id int primary key, v varbinary(20), u binary(16), s varbinary(36), f bit(1), n bit(3), w bit(64), j blob);
      insert into t values (1, 'Café', x'${UUID.replaceAll('-', '')}', '${UUID}', 1, 5, 18446744073709551615, '{"a":1}'),
        (2, '', null, null, 0, 0, null, null), (3, x'ff', null, null, null, null, null, null)`);
    const fields = typed({ v: 'text', u: 'uuid', s: 'uuid', f: 'boolean', n: 'integer', w: 'numeric', j: 'jsonb' });
    project.catalog({ t: { fields, rejectionThreshold: 1 } });
    assert.equal((await project.load()).rejected, 1);
    assert.deepEqual(await project.rows('t', 'id, v, u, s, f, n, w, j'), [
      ['1', 'Café', UUID, UUID, 't', '5', '18446744073709551615', '{"a": 1}'],
      ['2', '', null, null, 'f', '0', null, null],
    ]);
    assert.deepEqual(changes(await project.load()), {});
  });

  it('converts a loaded bytea key in place, and rejects a text that is too long', async () => {
    const project = await createProject(
      "create table t (id bytea primary key, v bytea); insert into t values ('Café', 'ab')",
    );
    project.catalog({ 'public.t': {} });
    await project.load();
    project.catalog({ 'public.t': { fields: typed({ id: 'text', v: 'varchar(2)' }), rejectionThreshold: 1 } });
    assert.deepEqual(changes(await project.load()), {});
    await project.json('verify');
    await project.source.query("insert into t values ('x', 'abc')");
    assert.equal((await project.load()).rejected, 1);
    assert.deepEqual(await project.rows(), [['Café', 'ab']]);
  });
});
