import assert from 'node:assert/strict';
import { createProject } from '../../support/project';

describe('a target that publishes all its tables', () => {
  for (const earlier of [false, true]) {
    it(`takes updates and deletes in ${earlier ? 'tables with no replica identity' : 'new tables'}`, async () => {
      const names = ['keyless', 'nullable', 'appended', 'rekeyed'];
      const each = (sql: string) => names.map((name) => sql.replaceAll('#', name)).join(';');
      const project = await createProject(
        each(`create table # (id int not null, n int); insert into # values (1, 1), (2, 2)`),
      );
      const objects = { keyless: {}, nullable: { candidateKey: 'n' }, appended: { mergeStrategy: 'append' } };
      project.catalog({ ...objects, rekeyed: { candidateKey: 'id' } });
      await project.target.query('create publication p for all tables');
      await project.json('load');
      if (earlier) await project.target.query(each('alter table shop.# replica identity default'));
      await project.source.query(each('alter table # add c int default 7; delete from # where id = 2'));
      project.catalog({ ...objects, rekeyed: { candidateKey: 'n' } });
      await project.json('load');
      for (const name of names) {
        assert.equal((await project.rows(name, 'id, c')).join(' '), name === 'appended' ? '1, 2,' : '1,7');
      }
    });
  }
});
