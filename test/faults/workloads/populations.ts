import { isDeepStrictEqual } from 'node:util';
import { OF_A_SERVER } from '../fault';
import type { Entry, Table } from '../history';
import { expectRows, expectSame, readEntries, stepOf } from '../oracle';
import type { Reader } from '../places/place';
import { postgres } from '../places/postgres';
import type { Unit, Workload } from '../workload';

interface Schema {
  name: string;
  tables: string[];
  /** How many primary and foreign keys it has, once populated. */
  keys: number;
  /** What a table gets of the source's rows, if a filter does not say it all. */
  kept?(table: string, rowsOf: (table: string) => Entry[]): Entry[];
}

/** The only table with a filter. */
const FILTERED = 'notes';

async function read(target: Reader, { name, tables }: Schema) {
  const rows: (Entry[] | undefined)[] = [];
  for (const table of tables) rows.push(await readEntries(target, `${name}.${table}`));
  const [[keys] = []] = await target.query(
    `select count(*) from pg_constraint where connamespace = to_regnamespace($1) and contype in ('p', 'f') and convalidated`,
    [name],
  );
  return { rows, keys: Number(keys) };
}

/** A schema, whose tables must all be copies of one moment. */
export function schemaUnit(schema: Schema, append: boolean): Unit {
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
            const rowsOf = (name: string) => span.history.rowsAt(name, step);
            const copy =
              schema.kept?.(table, rowsOf) ?? rowsOf(table).filter(({ kind }) => table !== FILTERED || kind !== 'D');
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

function population(writeMode: 'overwrite' | 'append', tables: Table[], schemas: Schema[], more = {}): Workload {
  const qa = {
    writeMode,
    batchCommitSize: 50,
    schemas: Object.fromEntries(schemas.map((schema) => [schema.name, { shop: schema.tables }])),
    tableFilters: [{ filter: "kind <> 'D'", tables: [FILTERED] }],
    ...more,
  };
  return {
    name: `populate-${writeMode}`,
    weight: 6,
    source: postgres,
    kinds: { source: OF_A_SERVER, target: OF_A_SERVER },
    command: ['populate', 'qa'],
    catalog: {
      sources: { shop: { connection: 'source', objects: { 'live.*': { enabled: true } } } },
      workspaces: { qa },
    },
    tables,
    units: schemas.map((schema) => schemaUnit(schema, writeMode === 'append')),
  };
}

const keyless = (name: string): Table => ({ name, churn: ['update', 'delete'] });

const parents: Table = { name: 'parents', constraints: 'primary key (id)', churn: ['update'] };
const child = (name: string): Table => ({
  name,
  // Deferred, because the writer updates a row by deleting and inserting it.
  constraints: 'primary key (id), foreign key (ref) references live.parents deferrable initially deferred',
  churn: ['update', 'delete'],
});

export const overwrites = population(
  'overwrite',
  [parents, child('children'), keyless(FILTERED)],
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

/** Some parents, their children, some notes, and the parents of those notes without their children. */
function subsetOf(table: string, rowsOf: (table: string) => Entry[]): Entry[] {
  const chosen = rowsOf('parents').filter(({ ref, kind, step }) => Number(ref) < 30 || (kind === 'I' && step !== '0'));
  if (table === 'children') return rowsOf(table).filter(({ ref }) => chosen.some(({ id }) => id === ref));
  const notes = rowsOf('notes').filter(({ amount }) => Number(amount) < 2000);
  if (table === 'notes') return notes;
  return rowsOf(table).filter((row) => chosen.includes(row) || notes.some(({ ref }) => ref === row.id));
}

export const subsets: Workload = {
  ...population(
    'overwrite',
    [parents, child('children'), child('notes')],
    [{ name: 'qa_part', tables: ['parents', 'children', 'notes'], keys: 5, kept: subsetOf }],
    {
      subset: true,
      tableFilters: [
        // Each step's last row passes, and so tells which moment the subset is of.
        { filter: "ref < 30 or (kind = 'I' and step > 0)", tables: ['parents'] },
        { filter: 'amount < 2000', tables: ['notes'] },
      ],
    },
  ),
  name: 'subset',
  weight: 7,
};
