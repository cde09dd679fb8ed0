import type { Row } from './postgres';
import type { Project } from './project';

export interface FixtureTable {
  name: string;
  /** In order. A timestamp has no zone and is written `2024-01-01 10:00:00`. */
  fields: Record<string, 'integer' | 'text' | 'timestamp'>;
  primaryKey?: string[];
}

/** What the suites that run over every kind of source need of one. */
export interface SourceFixture {
  createTable(table: FixtureTable): Promise<void>;
  /** Makes these the table's only rows. */
  setRows(table: FixtureTable, rows: Row[]): Promise<void>;
}

export interface SourceKindFixture {
  /** False where a `primaryKey` means nothing, as in a file. */
  enforcesKeys: boolean;
  /** Makes an empty source and points the project's `SHOP_URL` at it. */
  open(project: Project): Promise<SourceFixture>;
}

export const postgresSource: SourceKindFixture = {
  enforcesKeys: true,
  async open(project) {
    const session = await project.source.session();
    return {
      async createTable({ name, fields, primaryKey }) {
        const parts = Object.entries(fields).map(([field, type]) => `${field} ${type}`);
        if (primaryKey) parts.push(`primary key (${primaryKey.join()})`);
        await session.query(`create table ${name} (${parts.join()})`);
      },
      async setRows({ name }, rows) {
        await session.query(`delete from ${name}`);
        let position = 0;
        const tuples = rows.map((row) => `(${row.map(() => `$${++position}`).join()})`);
        if (rows.length > 0) await session.query(`insert into ${name} values ${tuples.join()}`, rows.flat());
      },
    };
  },
};
