import { Failure } from '../../../../protocol/failure';
import { PUBLISHED } from '../../../target/inspect-table';
import { attempt, type Script } from '../../../target/script';
import { relations, type TableDesign } from './design';
import { designAt, referringRows, type Link, type PresentLink } from './foreign-keys';

/** Below this, DELETE takes no time to speak of, and it holds up no reader. */
const TRUNCATE_FROM_BYTES = 4 * 1024 * 1024;

/** `links` are other people's foreign keys, through which emptying must not reach a table that was not chosen. */
export async function refuseOutsideLinks(script: Script, designs: TableDesign[], links: PresentLink[]): Promise<void> {
  for (const link of links) {
    const { name, child, parent, cascades } = link;
    if (!designAt(designs, parent) || designAt(designs, child)) continue;
    if (!cascades && !(await script.any(referringRows(link)))) continue;
    const harm = cascades ? 'would cascade to' : 'would leave orphans in';
    throw new Failure(
      `Emptying ${parent.schema}.${parent.name} ${harm} ${child.schema}.${child.name} through the foreign key ` +
        `"${name}", which Tidemark did not create. Drop that key, choose that table too, or append.`,
    );
  }
}

/**
 * Answers with each table's number of rows, or with nothing if they are left for `emptyTables`. The new rows must be
 * written frozen, or a reader with an older snapshot would see none. Since that reader then sees the new rows, it is
 * all of a schema's tables or none.
 */
export async function truncateTables(script: Script, designs: TableDesign[]): Promise<number[] | undefined> {
  if (designs.length === 0) return undefined;
  // A rule or a subscriber may count on the deletes.
  const found = await script.ask(
    `select sum(pg_table_size(oid)) >= ${TRUNCATE_FROM_BYTES} and not bool_or(relhasrules or oid in (${PUBLISHED})) as suits
     from pg_class where oid in (${relations(designs)})`,
  );
  if (found?.suits !== 't') return undefined;
  const tables = designs.map(({ table }) => `only ${table}`);
  const counts: number[] = [];
  for (const table of tables) counts.push(await script.count(table));
  // It is refused without the privilege, and where someone's foreign key points at one of them.
  return (await attempt(script, `truncate ${tables.join(', ')}`)) ? undefined : counts;
}

/**
 * Answers with each table's number of rows. A reader with an older snapshot goes on seeing them.
 * Tables that are `linked` go in one statement, so that their foreign keys are checked only when all are empty.
 */
export async function emptyTables(script: Script, designs: TableDesign[], linked: boolean): Promise<number[]> {
  const deletes: string[] = [];
  for (const { table } of designs) {
    // A table that inherits from this one is not chosen, but a partition is a part of it.
    const partitioned = await script.ask(`select from pg_class where oid = $1::regclass and relkind = 'p'`, [table]);
    deletes.push(`${partitioned ? '' : 'only '}${table}`);
  }
  const counts: number[] = [];
  for (const from of deletes) counts.push(await (linked ? script.count(from) : script.run(`delete from ${from}`)));
  if (linked && deletes.length > 0) {
    await script.run(`with ${deletes.map((from, index) => `d${index} as (delete from ${from})`).join(', ')} select`);
  }
  return counts;
}

/** The order in which rows satisfy the foreign keys that stay in force, as far as there is one. */
export function parentsFirst(designs: TableDesign[], links: Link[]): TableDesign[] {
  const seen = new Set<TableDesign>();
  const visit = (design: TableDesign | undefined): TableDesign[] => {
    if (!design || seen.has(design)) return [];
    seen.add(design);
    const own = links.filter(({ child }) => designAt([design], child));
    return [...own.flatMap(({ parent }) => visit(designAt(designs, parent))), design];
  };
  return designs.flatMap(visit);
}
