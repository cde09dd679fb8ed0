import { closeMariaDbSessions, mariaDbProject, type MariaDbProject } from '../../support/mariadb-project';
import { assertTraced, PEOPLE, queryViewsSuite, THROUGH } from '../load/query-views-suite';

async function withFunctions(): Promise<MariaDbProject> {
  const made = await mariaDbProject(PEOPLE.join(';'));
  for (const statement of [
    'create function peek(n int) returns text reads sql data return (select email from people where id = n)',
    'create function pass_on(n int) returns text no sql return PEEK(n)',
    'create function shout(t text) returns text deterministic return upper(t)',
    `create view calling as select concat('it''s', shout(city)) as loud, pass_on(id) as line, city from people`,
  ]) {
    await made.source.query(statement);
  }
  return made;
}

describe('a query of MySQL, behind its text', () => {
  afterEach(closeMariaDbSessions);
  queryViewsSuite(async () => {
    const { project, source } = await mariaDbProject(PEOPLE.join(';'));
    return { project, alter: (sql) => source.query(sql) };
  });

  it("is refused where a function, or another database's view, may read a table", async () => {
    const { project, server, database } = await withFunctions();
    const other = await server.createDatabase();
    await other.session.query(`create view far as select email from ${database}.people; create table own (v int)`);
    await assertTraced(project, {
      direct: ['select peek(1) v', /it calls peek\(\), which may read any table/],
      viewed: ['select line v from calling', /it calls pass_on\(\)/],
      distant: [`select email v from ${other.name}.far`, /which is a view of another database/],
      qualified: [`select line v from ${database}.cards`, THROUGH],
      pure: ['select shout(loud) v from calling'],
      plain: [`select v from ${other.name}.own`],
    });
  });

  it('is refused where the login may not see what a view reads', async () => {
    const { project, server, database, source } = await withFunctions();
    const login = { user: `reader_${database}`, password: 'reader-password' };
    await source.query('create view everyone as select * from people');
    await source.query(`create user ${login.user} identified by '${login.password}';
      grant select on people to ${login.user}; grant select on known to ${login.user};
      grant select, show view on everyone to ${login.user};
      grant select, show view on cards to ${login.user}; grant select, show view on calling to ${login.user}`);
    project.env.SHOP_URL = server.url(database, login);
    await assertTraced(project, {
      textless: ['select city v from known', /it reads known, whose text this login may not see without SHOW VIEW/],
      deeper: ['select line v from cards', /contacts, which is .* hidden from this login/],
      called: ['select line v from calling', /it calls pass_on\(\)|whose fields the source does not list/],
      shown: ['select city v from everyone'],
    });
  });
});
