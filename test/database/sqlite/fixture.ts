import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { quoteTextIn } from '../../../server/src/sql/quote';
import { createProject, type Project, type Settings } from '../../support/project';
import type { SourceKindFixture } from '../../support/source-fixture';

export function runSql(project: Project, input: string): void {
  execFileSync('sqlite3', ['-bail', join(project.folder, 'shop.db')], { input });
}

/** A project whose source is `shop.db`, with the one object `t`. */
export async function sqliteProject(sql: string, settings: Settings = {}): Promise<Project> {
  const project = await createProject();
  project.env.SHOP_URL = 'sqlite:shop.db';
  runSql(project, sql);
  project.catalog({ t: settings });
  return project;
}

/** Runs `work` while another program that has run `sql` still has the database open. */
export async function withWriter(project: Project, sql: string, work: () => Promise<void>): Promise<void> {
  const writer = spawn('sqlite3', ['-bail', join(project.folder, 'shop.db')]);
  const closed = once(writer, 'close');
  try {
    writer.stdin.write(`${sql}\nselect 'ready';\n`);
    await once(writer.stdout, 'data');
    await work();
  } finally {
    writer.kill('SIGKILL');
    await closed;
  }
}

export const sqliteSource: SourceKindFixture = {
  enforcesKeys: true,
  async open(project) {
    project.env.SHOP_URL = 'sqlite:shop.db';
    return {
      async createTable({ name, fields, primaryKey }) {
        const parts = Object.entries(fields).map(([field, type]) => `${field} ${type}`);
        if (primaryKey) parts.push(`primary key (${primaryKey.join()})`);
        runSql(project, `create table ${name} (${parts.join()});`);
      },
      async setRows({ name }, rows) {
        const tuples = rows.map((row) => row.map((value) => (value === null ? 'null' : quoteTextIn('sqlite', value))));
        const inserts = tuples.map((tuple) => `insert into ${name} values (${tuple.join()});`);
        runSql(project, `pragma synchronous = off; begin; delete from ${name}; ${inserts.join('')} commit;`);
      },
    };
  },
};
