import { Failure } from '../../../protocol/failure';
import type { Script } from '../../load/script';
import type { TableDesign } from './design';
import { designAt, referringRows, type Link, type PresentLink } from './foreign-keys';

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
 * Answers with each table's number of rows. After a TRUNCATE, a reader with an older snapshot would see no rows at all.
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
