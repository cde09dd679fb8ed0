import { createProject, type Project, type Settings } from '../../support/project';

export const T = 'create table t (id int primary key, v text, at timestamptz);';

/** `t` with the rows 1 and 2, a day apart. */
export const TWO_ROWS = `${T} insert into t values (1, 'a', '2024-01-01'), (2, 'b', '2024-01-02');`;

export const INCREMENTAL = { mergeStrategy: 'incremental', watermark: 'at' };

/** A project whose catalog has the one object `t`. */
export async function projectWith(sourceSql: string, settings: Settings = {}, source: Settings = {}): Promise<Project> {
  const project = await createProject(sourceSql);
  project.catalog({ t: settings }, source);
  return project;
}

/** The loaded table `t` in short: `1:a 2:b`. */
export async function loaded(project: Project, table = 't'): Promise<string> {
  return (await project.rows(table)).map((row) => row.join(':')).join(' ');
}

export async function columnsOf(project: Project, table = 't'): Promise<(string | null)[]> {
  const sql = 'select attname from pg_attribute where attrelid = $1::regclass and attnum > 0 and not attisdropped';
  return (await project.target.query(`${sql} order by attname`, [`shop.${table}`])).flat();
}
