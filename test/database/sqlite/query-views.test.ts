import { assertTraced, PEOPLE, queryViewsSuite, THROUGH } from '../load/query-views-suite';
import { runSql, sqliteProject } from './fixture';

describe('a query of SQLite, behind its text', () => {
  queryViewsSuite(async () => {
    const project = await sqliteProject(`${PEOPLE.join(';')};`);
    return { project, alter: (sql) => Promise.resolve(runSql(project, `${sql};`)) };
  });

  it('is traced through odd spellings, and not into a full-text table', async () => {
    const project = await sqliteProject(`${PEOPLE.join(';')};
      create view "as" /* as */ ("as", b) AS select city, [ADDRESS] from main.Contacts;
      create virtual table words using fts5(email, content=people, content_rowid=id);`);
    await assertTraced(project, {
      a: ['select "as" v from "as"'],
      b: ['select B v from "AS"', THROUGH],
      c: ['select email v from words', /it reads words, which shows another table's text/],
    });
  });
});
