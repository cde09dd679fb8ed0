import assert from 'node:assert/strict';
import { createProject } from '../../support/project';
import { assertTraced, MASKED, PEOPLE, queryViewsSuite, THROUGH } from './query-views-suite';

const FUNCTIONS = `${PEOPLE.join(';')};
  create function peek(n integer) returns text immutable language sql as 'select email from people where id = n';
  create function relay(n integer) returns text stable language plpgsql as 'begin return peek(n); end';
  create function shout(t text) returns text immutable language plpgsql as 'begin return upper(t); end';
  create function found() returns table (v text) stable language sql as 'select email from people';
  create function owner(known) returns text stable language sql as 'select peek($1.id)';
  create function gather(text, integer) returns text stable language sql as 'select peek($2)';
  create aggregate gathered(integer) (sfunc = gather, stype = text);
  create operator @@@ (rightarg = integer, function = peek);
  create view calling as select shout(city) as loud, relay(id) as line from people;
  create view dumped as select query_to_xml('table people', true, true, '')::text as line;`;

describe('a query of PostgreSQL, behind its text', () => {
  queryViewsSuite(async () => {
    const project = await createProject(PEOPLE.join(';'));
    return { project, alter: (sql) => project.source.query(sql) };
  });

  it('is traced through a materialized view and a schema that the login may not use', async () => {
    const project = await createProject(`${PEOPLE.join(';')}; create schema hidden;
      create view hidden.inside as select place, line from cards;
      create materialized view kept as select * from hidden.inside;
      create view hidden.known as select email as city from people`);
    const login = await project.sourceServer.createLogin();
    await project.source.query(`grant select on people, kept, known to ${login.user}`);
    project.env.SHOP_URL = project.source.urlFor(login);
    await assertTraced(project, {
      a: ['select line v from kept', THROUGH],
      b: ['select place v from kept'],
      namesake: ['select city v from known'],
    });
  });

  it('is refused where a function may read a table', async () => {
    const calls = (name: string): RegExp => new RegExp(`can't be traced .*it calls ${name}\\(\\), which may read`);
    await assertTraced(await createProject(FUNCTIONS), {
      direct: ['select peek(1) v', calls('peek')],
      viewed: ['select line v from calling', calls('relay')],
      rows: ['select * from found()', calls('found')],
      dotted: ['select k.owner v from known k', calls('owner')],
      bracketed: ['select (k).owner v from known k', calls('owner')],
      aggregated: ['select gathered(id) v from known', calls('gathered')],
      operated: ['select @@@ 1 v', /it uses @@@/],
      xml: ['select line v from dumped', calls('query_to_xml')],
      pure: ['select shout(loud) v from calling'],
      condition: ['select city v from known where peek(id) is not null'],
    });
  });

  it('is refused where a cast may read a table, written or not', async () => {
    const cast = `${FUNCTIONS}; create type box1 as (r text);
      create function boxed(integer) returns box1 stable language sql as 'select row(peek($1))::box1';
      create function opened(box1) returns text immutable language sql as 'select $1.r';
      create cast (integer as box1) with function boxed`;
    await assertTraced(await createProject(cast), {
      written: ['select opened(1::box1) v', /it uses ::, behind which the source has boxed\(\)/],
      plain: ['select city v from people'],
    });
    await assertTraced(await createProject(`${cast} as implicit`), {
      unwritten: ['select opened(1) v', /opened\(\)|implicit cast by boxed\(\)/],
    });
  });

  it("withholds what a function's value puts in an error, and asks nothing of a source that hides nothing", async () => {
    const project = await createProject(FUNCTIONS);
    // The first fails as it is planned, and the second as it runs.
    for (const call of ['peek(1)', 'relay(n)']) {
      project.catalog({ ...MASKED, q: { sql: `select n from generate_series(1, 2) n where ${call}::integer > 0` } });
      assert.match(await project.loadError('shop.q'), /The rest of its message is withheld/);
    }
    project.catalog({ q: { sql: 'select peek(1) v' } });
    assert.equal((await project.load()).inserted, 1);
  });
});
