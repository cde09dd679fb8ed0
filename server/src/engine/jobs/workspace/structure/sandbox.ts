/** A schema's structure before and after its rows are copied. Both steps belong in the transaction that copies them. */
import { Failure } from '../../../../protocol/failure';
import { quoteName } from '../../../../sql/quote';
import { lacksReplicaIdentity, tryAlterTable } from '../../../target/alter-table';
import type { Column } from '../../../target/columns';
import { inspectTable, isPublished } from '../../../target/inspect-table';
import type { Script } from '../../../target/script';
import { alterColumns, createTable, lostDefaults, writableColumns } from './columns';
import { addDefinitions, dropDefinitions } from './definitions';
import { relations, type IndexDesign, type TableDesign } from './design';
import { emptyTables, parentsFirst, refuseOutsideLinks, truncateTables } from './emptying';
import {
  addLinks,
  designAt,
  dropLink,
  isOwn,
  linksToRebuild,
  presentLinks,
  wantedLinks,
  type Link,
  type TableWarning,
} from './foreign-keys';
import { advanceSequences } from './fresh-ids';
import { refuseRevealing } from './generated-columns';
import { buildIndexes, dropIndexes, dropIndexesOnText } from './indexes';
import { maskedEnums, useOwnTypes } from './own-types';
import { confirmOverwrite, ownershipOf, type Ownership } from './ownership';

export interface SandboxTable {
  /** Quoted and qualified. */
  table: string;
  /** Those that can be written, with the types that they now have. */
  columns: Column[];
  created: boolean;
  /** Created by Tidemark, now or earlier. */
  own: boolean;
  /** Created or truncated by this transaction, so that its rows can be written frozen. */
  isFresh: boolean;
  deleted: number;
  design: TableDesign;
  /** To be built once the rows are in. */
  laterIndexes: IndexDesign[];
  warnings: string[];
}

export interface Sandbox {
  schema: string;
  /** By name, in the order in which to fill them. */
  tables: Map<string, SandboxTable>;
  droppedLinks: Link[];
  /** Each feed is to be written by one COPY, with no savepoint: a truncated table's rows have to be frozen. */
  streams: boolean;
}

export async function prepareTables(
  script: Script,
  schema: string,
  designs: TableDesign[],
  { overwrite, stream, yes }: { overwrite: boolean; stream: boolean; yes: boolean },
): Promise<Sandbox> {
  if (!(await script.ask('select from pg_namespace where nspname = $1', [schema]))) {
    await script.run(`create schema ${quoteName(schema)}`);
  }
  const existing = await lockExisting(script, designs);
  const links = await presentLinks(script, schema);
  const others = links.filter((link) => !isOwn(link));
  if (overwrite) {
    await confirmOverwrite(
      script,
      designs.filter((design) => existing.get(design) === 'foreign'),
      yes,
    );
    await refuseOutsideLinks(script, designs, others);
  }
  const droppedLinks = linksToRebuild(links, designs, overwrite);
  for (const link of droppedLinks) await dropLink(script, link);

  const tables = new Map<string, SandboxTable>();
  for (const design of parentsFirst(designs, others)) {
    tables.set(design.name, await shapeTable(script, design, existing.get(design), overwrite));
  }
  const emptied = [...tables.values()].filter(({ created }) => overwrite && !created);
  const linked = others.some(({ parent }) => designAt(designs, parent));
  const streams = stream && !(await hasTriggers(script, [...existing.keys()]));
  const old = emptied.map(({ design }) => design);
  const mayTruncate = streams && old.every((design) => existing.get(design) === 'created');
  const truncated = mayTruncate ? await truncateTables(script, old) : undefined;
  const counts = truncated ?? (await emptyTables(script, old, linked));
  emptied.forEach((table, index) => Object.assign(table, { deleted: counts[index] ?? 0, isFresh: !!truncated }));
  for (const { design, laterIndexes, warnings, created } of tables.values()) {
    if (design.keysHold && (created || overwrite)) continue;
    // With the keys in place, a row that repeats one is a failed insert like any other.
    const keys = laterIndexes.splice(0, laterIndexes.filter(({ kind }) => kind !== 'plain').length);
    warnings.push(...(await buildIndexes(script, design, keys)));
  }
  return { schema, tables, droppedLinks, streams };
}

export async function finishTables(script: Script, { schema, tables, droppedLinks }: Sandbox): Promise<TableWarning[]> {
  const all: TableWarning[] = [];
  for (const [name, { table, design, laterIndexes, warnings, own }] of tables) {
    const messages = [...warnings, ...(await buildIndexes(script, design, laterIndexes))];
    if (own) {
      messages.push(...(await addDefinitions(script, design)));
      const lost = [...(await lostDefaults(script, design)), ...design.others];
      if (lost.length > 0) messages.push(`Not carried over: ${lost.join(', ')}.`);
      messages.push(...maskedEnums(design));
    }
    all.push(...messages.map((message) => ({ table: name, message })));
    if (own) await giveReplicaIdentity(script, table);
  }
  await advanceSequences(
    script,
    [...tables.values()].map(({ table }) => table),
  );
  const wanted = [...tables.values()].flatMap(({ design }) => wantedLinks(design));
  return [...all, ...(await addLinks(script, schema, [...wanted, ...droppedLinks]))];
}

/** Lets a row in that is too long for an index. They are built again after the rows, or else left out. */
export async function dropLongIndexes(script: Script, table: SandboxTable): Promise<boolean> {
  const dropped = await dropIndexesOnText(script, table.design);
  table.laterIndexes.unshift(...dropped);
  return dropped.length > 0;
}

/** The lock keeps out writers, whose rows an overwrite would miss, and new foreign keys. */
async function lockExisting(script: Script, designs: TableDesign[]): Promise<Map<TableDesign, Ownership>> {
  const existing = new Map<TableDesign, Ownership>();
  for (const design of designs) {
    const found = await inspectTable(script.session, { schema: design.schema, table: design.name });
    if (!found) continue;
    if (!found.isTable) {
      throw new Failure(`${design.table} already exists in the sandbox, and is not a table. Choose another schema.`);
    }
    await script.run(`lock table ${design.table} in share row exclusive mode`);
    existing.set(design, await ownershipOf(script, design));
  }
  return existing;
}

/** A trigger can tell one COPY from batches, and would run twice for the rows before a refused one. */
async function hasTriggers(script: Script, designs: TableDesign[]): Promise<boolean> {
  if (designs.length === 0) return false;
  return script.any(
    `pg_trigger where not tgisinternal and coalesce(pg_partition_root(tgrelid), tgrelid) in (${relations(designs)})`,
  );
}

/** Someone else's table keeps the keys and indexes that they gave it. Keys come first in `laterIndexes`. */
async function shapeTable(
  script: Script,
  design: TableDesign,
  ownership: Ownership | undefined,
  overwrite: boolean,
): Promise<SandboxTable> {
  const created = ownership === undefined;
  const own = created || ownership === 'created';
  if (own) await useOwnTypes(script, design);
  if (ownership === 'created') await dropDefinitions(script, design);
  const dropped = ownership === 'created' ? await dropIndexes(script, design, overwrite) : [];
  if (created) await createTable(script, design);
  else if (own && (await isPublished(script, design.table))) await giveReplicaIdentity(script, design.table);
  const warnings = created ? [] : await alterColumns(script, design, own);
  const columns = await writableColumns(script, design);
  refuseRevealing(design, columns);
  const laterIndexes = own ? [...design.indexes, ...dropped] : [];
  return { table: design.table, columns, created, own, isFresh: created, deleted: 0, design, laterIndexes, warnings };
}

/** A login that does not own the table leaves it as it is. */
async function giveReplicaIdentity(script: Script, table: string): Promise<void> {
  if (await lacksReplicaIdentity(script, table)) await tryAlterTable(script, table, 'replica identity full');
}
