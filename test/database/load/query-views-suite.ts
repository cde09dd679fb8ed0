import assert from 'node:assert/strict';
import { objectNamed, type Project } from '../../support/project';

/** One statement each. */
export const PEOPLE = [
  'create table people (id integer primary key, city varchar(20), email varchar(40))',
  `insert into people values (1, 'Oslo', 'SECRET@real.org')`,
  'create view contacts as select id, city, lower(email) as address from people',
  'create view cards (n, place, line) as select c.id, upper(c.city), c.address from contacts c join people p on p.id = c.id',
  `create view known as select id, city from people where email like '%@%'`,
  'create view mixed as select city as word from known union all select line from cards',
  'create view everything as select * from contacts',
];

export const MASKED = { people: { fields: { email: { mask: 'blank' } } } };

export interface WithViews {
  project: Project;
  alter(sql: string): Promise<unknown>;
}

/** Each query has the field `v`. It must load where it has no pattern, and else fail so. No real value may arrive. */
export async function assertTraced(project: Project, cases: Record<string, [string, RegExp?]>): Promise<void> {
  const queries = Object.fromEntries(Object.entries(cases).map(([name, [sql]]) => [name, { sql }]));
  project.catalog({ ...MASKED, ...queries });
  const run = await project.failedRun();
  assert.doesNotMatch(JSON.stringify(run), /secret/i);
  for (const [name, [, cause]] of Object.entries(cases)) {
    const { error } = objectNamed(run, name);
    if (cause) assert.match(error ?? `${name} was loaded`, cause);
    else assert.equal(error, null);
    const stored = await project.target.value(`select to_regclass('shop.${name}')`);
    assert.doesNotMatch(String(stored && (await project.rows(name, 'v'))), cause ? /[^nul]/ : /secret/i);
  }
}

export const THROUGH = /`v` of the query \w+ is made, through a view, from `.*people.email`, which is masked/;

/** What holds in every kind of database. `open` gives a source that has `PEOPLE`. */
export function queryViewsSuite(open: () => Promise<WithViews>): void {
  it('is traced through views, field by field', async () => {
    const { project } = await open();
    await assertTraced(project, {
      one: ['select address v from contacts', THROUGH],
      two: ['select line v from cards', THROUGH],
      star: ['with c as (select * from everything) select address v from c', THROUGH],
      united: ['select word v from mixed', THROUGH],
      inner: ['select (select max(line) from cards) v', THROUGH],
      beside: ['select n, place v from cards'],
      filtered: ['select city v from known'],
      starred: ['select city v from everything'],
    });
    await project.json('extract');
    const { stdout } = await project.run('check');
    assert.equal(stdout.match(/revealed-field/g)?.length, 5, stdout);
    project.catalog({ ...MASKED, two: { sql: 'select line v from cards', fields: { v: { mask: 'blank' } } } });
    await project.load('shop.two');
    assert.deepEqual(await project.rows('two', 'v'), [[null]]);
  });

  it('goes by what a view is now, in a load and in a workspace', async () => {
    const source = await open();
    const { project } = source;
    const q = { sql: 'select city v from known' };
    const qa = { schemas: { qa: { shop: ['q', 'people'] } }, masks: { 'people.email': 'blank' } };
    const workspaces = { qa, copy: { ...qa, schemas: { copy: qa.schemas.qa }, readFrom: 'target' } };
    project.catalog({ people: null, q }, {}, { workspaces });
    await project.json('load');
    await project.json('populate', 'copy');
    await source.alter('drop view mixed');
    await source.alter('drop view known');
    await source.alter('create view known as select id, email as city from people');
    const refusal = async (workspace: string): Promise<string> => {
      const { code, stdout, stderr } = await project.run('populate', workspace);
      assert.notEqual(code, 0);
      return stdout + stderr;
    };
    assert.match(await refusal('qa'), THROUGH);
    await project.json('load');
    assert.match(await refusal('copy'), /its copy could show a masked field. Run "tidemark extract shop"/);
    assert.deepEqual(await project.target.query('select v from copy.q'), [['Oslo']]);
    project.catalog({ ...MASKED, q });
    assert.match(await project.loadError('shop.q'), THROUGH);
  });
}
