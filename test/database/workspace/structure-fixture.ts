import assert from 'node:assert/strict';
import type { Project } from '../../support/project';

export function choose(project: Project, tables: string[], settings = {}, objects: object = { '*': {} }) {
  project.catalog({ ...objects }, {}, { workspaces: { qa: { schemas: { qa: { shop: tables } }, ...settings } } });
}

/** Answers with all the warnings, as one text. */
export async function populate(project: Project, ...args: string[]) {
  const run = await project.json('populate', 'qa', ...args);
  return run.objects.flatMap(({ warnings }) => warnings).join('\n');
}

export async function indexed(project: Project) {
  const sql = `select tablename || substring(indexdef from ' \\(.*') from pg_indexes where schemaname = 'qa'`;
  return (await project.target.query(sql)).flat().sort();
}

/** In SQL that every dialect takes. */
export function twoTables(id: string, stamp: string) {
  return `
    create table kinds (id ${id}, name varchar(9) not null unique);
    create table t (id ${id}, kind integer, v varchar(9) not null default 'it''s', n integer not null default -1,
      at ${stamp} not null default current_timestamp, foreign key (kind) references kinds (id));
    create index by_kind on t (kind);
    insert into kinds values (3, 'k'); insert into t (id, kind) values (41, 3);`;
}

/** For a source with `twoTables`. */
export async function assertWorksAsDatabase(project: Project) {
  choose(project, ['*']);
  await populate(project);
  await populate(project);
  const inserted = await project.target.query('insert into qa.t default values returning id, v, n, at is null');
  assert.deepEqual(inserted, [['42', "it's", '-1', 'f']]);
  assert.deepEqual(await indexed(project), ['kinds (id)', 'kinds (name)', 't (id)', 't (kind)']);
  await assert.rejects(project.target.query('insert into qa.t (kind) values (4)'), /foreign key/);
  await assert.rejects(project.target.query('insert into qa.t (v) values (null)'), /not-null/);
}
