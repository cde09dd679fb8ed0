import { sourceColumn } from '../../../../catalog/model/target-names';
import type { NameInSchema } from '../../../../db/common/metadata';
import { columnNames } from '../../../../db/postgres/common/structure-queries';
import { qualifiedName, quoteName } from '../../../../sql/quote';
import { alterTable, tryAlterTable } from '../../../target/alter-table';
import type { Script } from '../../../target/script';
import { sameColumns, type TableDesign } from './design';
import { OWN_NAME, ownName } from './own-names';

interface End extends NameInSchema {
  columns: string[];
}

/** A foreign key in the sandbox. */
export interface Link {
  name: string;
  child: End;
  parent: End;
  definition: string;
}

export interface PresentLink extends Link {
  /** Deleting a parent row changes or deletes its children. */
  cascades: boolean;
}

export interface TableWarning {
  table: string;
  message: string;
}

const VIOLATION = '23503';

/** A partition stands for its whole table, since emptying that empties it. */
const end = (table: string, numbers: string): string => `(
  select json_build_object('schema', n.nspname, 'name', c.relname, 'columns', ${columnNames(table, numbers)})
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.oid = coalesce(pg_partition_root(${table}), ${table}))`;

const LINKS = `
  select found from (
    select json_build_object('name', conname, 'definition', pg_get_constraintdef(k.oid),
      'cascades', confdeltype in ('c', 'n', 'd'),
      'child', ${end('conrelid', 'conkey')}, 'parent', ${end('confrelid', 'confkey')}) as found
    from pg_constraint k where contype = 'f' and conparentid = 0 order by conname
  ) as links where $1 in (found -> 'child' ->> 'schema', found -> 'parent' ->> 'schema')`;

/** Those from or to a schema's tables. */
export async function presentLinks(script: Script, schema: string): Promise<PresentLink[]> {
  const { rows } = await script.session.query<{ found: string }>(LINKS, [schema]);
  return rows.map(({ found }) => JSON.parse(found) as PresentLink);
}

export function isOwn(link: Link): boolean {
  return OWN_NAME.test(link.name);
}

export function designAt(designs: TableDesign[], { schema, name }: End): TableDesign | undefined {
  return designs.find((design) => design.schema === schema && design.name === name);
}

/** Tidemark's own, which are dropped before the rows are written and added again afterwards. */
export function linksToRebuild(links: Link[], designs: TableDesign[], overwrite: boolean): Link[] {
  return links.filter(
    (link) => isOwn(link) && (designAt(designs, link.child) ?? (overwrite && designAt(designs, link.parent))),
  );
}

export async function dropLink(script: Script, { child, name }: Link): Promise<void> {
  await alterTable(script, tableOf(child), `drop constraint ${quoteName(name)}`);
}

export function wantedLinks({ schema, name, foreignKeys }: TableDesign): Link[] {
  return foreignKeys.map((key) => {
    const parent = { schema, name: key.parent.name, columns: key.parentFields };
    const timing = key.deferrable ? ` deferrable initially ${key.deferrable}` : '';
    const set = key.setOnDelete ? ` (${list(key.setOnDelete.map(sourceColumn))})` : '';
    return {
      name: ownName(name, [...key.fields, parent.name], 'fkey'),
      child: { schema, name, columns: key.fields },
      parent,
      definition:
        `foreign key (${list(key.fields)}) references ${tableOf(parent)} (${list(parent.columns)}) ` +
        `${key.matchFull ? 'match full ' : ''}on update ${key.onUpdate} on delete ${key.onDelete}${set}${timing}`,
    };
  });
}

/** Adds those that are missing and that the rows satisfy, and answers with a warning for each of the others. */
export async function addLinks(script: Script, schema: string, links: Link[]): Promise<TableWarning[]> {
  const seen: Link[] = await presentLinks(script, schema);
  const warnings: TableWarning[] = [];
  for (const link of links) {
    const { child, parent, name, definition } = link;
    if (seen.some((other) => sameEnd(other.child, child) && sameEnd(other.parent, parent))) continue;
    seen.push(link);
    const refusal = await tryAlterTable(script, tableOf(child), `add constraint ${quoteName(name)} ${definition}`);
    if (!refusal) continue;
    const reason = refusal.code === VIOLATION ? await orphans(script, link) : refusal.message;
    const message = `The foreign key from ${describe(child)} to ${describe(parent)} was left out: ${reason}`;
    warnings.push({ table: child.name, message });
  }
  return warnings;
}

/** The rows that refer to a parent, as a FROM clause. */
export function referringRows({ child }: Link): string {
  return `${tableOf(child)} as c where ${child.columns.map((name) => `c.${quoteName(name)} is not null`).join(' and ')}`;
}

async function orphans(script: Script, link: Link): Promise<string> {
  const { child, parent } = link;
  const count = await script.count(
    `${referringRows(link)} and not exists (
       select from ${tableOf(parent)} as p where (${list(parent.columns, 'p.')}) = (${list(child.columns, 'c.')}))`,
  );
  return `${count} orphan ${count === 1 ? 'row has' : 'rows have'} no match in ${parent.name}.`;
}

function sameEnd(a: End, b: End): boolean {
  return tableOf(a) === tableOf(b) && sameColumns(a.columns, b.columns);
}

function tableOf({ schema, name }: End): string {
  return qualifiedName(schema, name);
}

function describe({ schema, name, columns }: End): string {
  return `${schema}.${name} (${columns.join(', ')})`;
}

function list(columns: string[], prefix = ''): string {
  return columns.map((name) => prefix + quoteName(name)).join(', ');
}
