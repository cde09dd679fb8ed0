import { isDeepStrictEqual } from 'node:util';
import type { Session } from '../../support/postgres';
import type { Entry, Table } from '../history';
import { expectRows, expectSame, readEntries, stepOf } from '../oracle';
import type { Unit, Workload } from '../workload';

interface Schema {
  name: string;
  tables: string[];
  /** How many primary and foreign keys it has, once populated. */
  keys: number;
}

/** The only table with a filter. */
const FILTERED = 'notes';

async function read(target: Session, { name, tables }: Schema) {
  const rows: (Entry[] | undefined)[] = [];
  for (const table of tables) rows.push(await readEntries(target, `${name}.${table}`));
  const [[keys] = []] = await target.query(
    `select count(*) from pg_constraint where connamespace = to_regnamespace($1) and contype in ('p', 'f') and convalidated`,
    [name],
  );
  return { rows, keys: Number(keys) };
}

/** A schema, whose tables must all be copies of one moment. */
function unitOf(schema: Schema, append: boolean): Unit {
  return {
    name: schema.name,
    owns: (report) => report.table?.startsWith(`${schema.name}.`) === true,
    async observe(session) {
      const before = await read(session, schema);
      return {
        async judge(target, span, reports) {
          const now = await read(target, schema);
          if (isDeepStrictEqual(now, before)) return 'before';
          const step = stepOf(now.rows[0] ?? [], span);
          schema.tables.forEach((table, index) => {
            const copy = span.history.rowsAt(table, step).filter(({ kind }) => table !== FILTERED || kind !== 'D');
            expectRows(table, now.rows[index], append ? [...(before.rows[index] ?? []), ...copy] : copy);
            const report = reports.find((candidate) => candidate.table === `${schema.name}.${table}`);
            if (report) expectSame(`Rows reported for ${table}`, report.inserted, copy.length);
          });
          expectSame('Keys', now.keys, schema.keys);
          return 'after';
        },
      };
    },
  };
}

function population(writeMode: 'overwrite' | 'append', tables: Table[], schemas: Schema[]): Workload {
  const qa = {
    writeMode,
    batchCommitSize: 400,
    schemas: Object.fromEntries(schemas.map((schema) => [schema.name, { shop: schema.tables }])),
    tableFilters: [{ filter: "kind <> 'D'", tables: [FILTERED] }],
  };
  return {
    name: `populate-${writeMode}`,
    command: ['populate', 'qa'],
    catalog: {
      sources: { shop: { connection: 'source', objects: { 'live.*': { enabled: true } } } },
      workspaces: { qa },
    },
    written: 'source',
    tables,
    units: schemas.map((schema) => unitOf(schema, writeMode === 'append')),
  };
}

const keyless = (name: string): Table => ({ name, churn: ['update', 'delete'] });

export const overwrites = population(
  'overwrite',
  [
    { name: 'parents', constraints: 'primary key (id)', churn: ['update'] },
    {
      name: 'children',
      // Deferred, because the writer updates a row by deleting and inserting it.
      constraints: 'primary key (id), foreign key (ref) references live.parents deferrable initially deferred',
      churn: ['update', 'delete'],
    },
    keyless(FILTERED),
  ],
  [
    { name: 'qa_family', tables: ['parents', 'children'], keys: 3 },
    { name: 'qa_notes', tables: [FILTERED], keys: 0 },
  ],
);

/** With no keys, nothing but Tidemark stops a population from being appended twice. */
export const appends = population('append', ['visits', 'clicks', FILTERED].map(keyless), [
  { name: 'qa_web', tables: ['visits', 'clicks'], keys: 0 },
  { name: 'qa_notes', tables: [FILTERED], keys: 0 },
]);
