import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, type Project, type Settings } from '../../support/project';
import { INCREMENTAL, TWO_ROWS } from '../load/tables';

export const HOLDINGS = {
  managed: { table: true, watermarks: 1, profiles: 1, sampled: 2 },
  registered: { table: false, watermarks: 0, profiles: 1, sampled: 2 },
  addressed: { table: false, watermarks: 0, profiles: 0, sampled: 0 },
};

export function unlocked(levels: Settings = {}): Settings {
  return { settings: { levels: { lockToManaged: false, sampleProbability: 1, ...levels } } };
}

/** A project with the tables `t` and `u`, of which the catalog has `t`. */
export async function projectAt(level: string): Promise<Project> {
  const project = await createProject(`${TWO_ROWS} create table u (id int primary key); insert into u values (1)`);
  type(project, level);
  return project;
}

export function type(project: Project, level: string, others: Record<string, Settings> = {}): void {
  project.catalog({ t: { ...INCREMENTAL, level }, ...others }, {}, unlocked());
}

export function catalogText(project: Project): string {
  return readFileSync(join(project.folder, 'main.catalog.yaml'), 'utf8');
}

export async function holdings({ target }: Project) {
  const count = async (table: string) => Number(await target.value(`select count(*) from _tidemark.${table}`));
  const tables = await target.query(
    `select schemaname || '.' || tablename from pg_tables where schemaname !~ '^(pg_|information_schema|_tidemark)'`,
  );
  assert.ok(
    tables.flat().every((name) => name === 'shop.t'),
    String(tables),
  );
  return {
    table: tables.length > 0,
    watermarks: await count('tables'),
    profiles: await count('profiles'),
    sampled: await count('samples'),
  };
}

/** The audit log in short, oldest first. */
export async function audited(project: Project): Promise<string[]> {
  return (await project.json('audit')).entries.map(({ subject, from, to }) => `${subject} ${from}>${to}`).reverse();
}

/** Runs a command that must fail, and gives all that it printed. */
export async function refused(project: Project, ...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await project.run(...args);
  assert.equal(code, 1, stdout + stderr);
  return stdout + stderr;
}
