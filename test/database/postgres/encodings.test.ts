import assert from 'node:assert/strict';
import type { Database, Side } from '../../support/postgres';
import { changes, createProject, type Project } from '../../support/project';

const T = 'create table t (id int primary key, v text, tags text[]);';

/** Leads one of the project's connections to a new database in that encoding. */
async function inEncoding(project: Project, side: Side, encoding: string): Promise<Database> {
  const database = await project.serverOf(side).createDatabase(undefined, `encoding '${encoding}' template template0`);
  project.env[side === 'source' ? 'SHOP_URL' : 'LAKE_URL'] = database.url;
  return database;
}

function rejectsIn(target: Database): Promise<string[]> {
  return target
    .query(`select distinct concat_ws(' ', kind, position, field, reason) from _tidemark.rejects order by 1`)
    .then((rows) => rows.map(String));
}

describe('a source with a byte that is no character', () => {
  for (const [encoding, shown] of Object.entries({ SQL_ASCII: 'UTF-8', WIN1252: 'WIN1252' })) {
    it(`in ${encoding} has an ugly row there, whose earlier copy stays`, async () => {
      const project = await createProject();
      const source = await inEncoding(project, 'source', encoding);
      await source.query(`${T} insert into t values (1, E'größe\\t€\\n'), (2, 'b'), (3, 'c'), (4, 'ä')`);
      project.catalog({ t: { where: `v <> 'ä'` } });
      await project.load();

      const stray = `convert_from('\\x6181', '${encoding}')`;
      await source.query(`update t set v = ${stray} where id = 2; update t set tags = array[${stray}] where id = 3;
        insert into t values (5, repeat('é€', 100000));
        do $$ begin if getdatabaseencoding() = 'SQL_ASCII' then execute format('comment on table t is %L', ${stray}); end if; end $$`);
      assert.match(await project.loadError(), /2 rows were rejected, the first at \(id\) = \(2\), field "v"/);
      project.catalog({ t: { where: `v <> 'ä'`, rejectionThreshold: 2 } });
      assert.deepEqual(changes(await project.load()), { inserted: 1 });
      assert.deepEqual((await project.rows()).flat(), [
        '1',
        'größe\t€\n',
        '2',
        'b',
        '3',
        'c',
        '5',
        'é€'.repeat(100000),
      ]);
      assert.deepEqual(await rejectsIn(project.target), [
        `ugly (id) = (2) v The text holds a byte that is no character in ${shown}.`,
        `ugly (id) = (3) tags The text holds a byte that is no character in ${shown}.`,
      ]);
    });
  }
});

describe('a value that the encoding of the target lacks', () => {
  for (const [encoding, held] of Object.entries({ LATIN1: 'größe', EUC_JP: '日本語' })) {
    it(`is an ugly row in ${encoding}, for a load and a population`, async () => {
      const project = await createProject(`${T} insert into t values (1, '${held}'), (2, 'a 😀'), (3, 'c');
        comment on column t.v is '😀'`);
      const target = await inEncoding(project, 'target', encoding);
      const qa = { schemas: { box: { shop: ['t'] } }, rejectionThreshold: 1 };
      project.catalog({ t: {} }, {}, { workspaces: { qa } });
      assert.match(await project.loadError(), /\(id\) = \(2\), field "v": The text holds <U\+1F600>/);
      project.catalog({ t: { rejectionThreshold: 1 } }, {}, { workspaces: { qa } });
      await project.load();
      await project.json('populate', 'qa');
      for (const table of ['shop.t', 'box.t']) {
        assert.deepEqual((await target.query(`select v from ${table} order by id`)).flat(), [held, 'c']);
      }
    });
  }

  it('is an ugly row from a file too', async () => {
    const project = await createProject();
    const target = await inEncoding(project, 'target', 'LATIN1');
    project.write('drops/t.csv', 'id,v\n1,größe\n2,5 €\n');
    const connections = { shop: 'csv:drops', lake: '${LAKE_URL}' };
    project.catalog({ t: { candidateKey: ['id'], rejectionThreshold: 1 } }, {}, { connections });
    assert.deepEqual(changes(await project.load()), { inserted: 1 });
    assert.deepEqual(await rejectsIn(target), [
      "ugly (id) = (2) v The text holds <U+20AC>, which the target's encoding, LATIN1, lacks.",
    ]);
  });
});
