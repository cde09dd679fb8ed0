import type { DatabaseFailure } from '../../../../db/common/database-failure';
import { qualifiedName, quoteName } from '../../../../sql/quote';
import { tryAlterTable } from '../../../target/alter-table';
import { inspectTable, isPublished } from '../../../target/inspect-table';
import { attempt, type Script } from '../../../target/script';
import { sameColumns, type IndexDesign, type TableDesign } from './design';
import { OWN_NAME, ownName } from './own-names';

const PURPOSES = { primary: 'pkey', unique: 'key', plain: 'idx' };
const WORDS = { primary: 'primary key', unique: 'unique key', plain: 'index' };

/**
 * Drops the keys of Tidemark's own that the source no longer has and, from a table about to be emptied, what is faster
 * built anew. Answers with the plain indexes dropped. A key that someone's view or foreign key relies on stays.
 */
export async function dropIndexes(script: Script, design: TableDesign, emptied: boolean): Promise<IndexDesign[]> {
  const dropped: IndexDesign[] = [];
  for (const { name, ...index } of await presentIndexes(script, design)) {
    if (!OWN_NAME.test(name)) continue;
    if (index.kind !== 'plain') {
      const wanted = design.indexes.some((it) => it.kind === index.kind && sameColumns(it.columns, index.columns));
      if (wanted && !(emptied && design.keysHold)) continue;
      // A published table's rows cannot be deleted without the key that names them.
      if (wanted && (await isPublished(script, design.table))) continue;
      await tryAlterTable(script, design.table, `drop constraint ${quoteName(name)}`);
    } else if (emptied) {
      await script.run(`drop index ${qualifiedName(design.schema, name)}`);
      dropped.push(index);
    }
  }
  return dropped;
}

/** Builds those that are missing, and answers with a warning for each that the rows do not allow. */
export async function buildIndexes(script: Script, design: TableDesign, wanted: IndexDesign[]): Promise<string[]> {
  const present: IndexDesign[] = await presentIndexes(script, design);
  const warnings: string[] = [];
  for (const index of wanted) {
    const serves = ({ kind, columns }: IndexDesign): boolean =>
      sameColumns(columns, index.columns) && (kind !== 'plain' || index.kind === 'plain');
    if (present.some(serves)) continue;
    present.push(index);
    const refusal = await build(script, design, index);
    if (refusal)
      warnings.push(`The ${WORDS[index.kind]} on (${index.columns.join(', ')}) was left out. ${refusal.message}`);
  }
  return warnings;
}

function build(
  script: Script,
  { name, table }: TableDesign,
  { kind, columns }: IndexDesign,
): Promise<DatabaseFailure | undefined> {
  const own = quoteName(ownName(name, columns, PURPOSES[kind]));
  const list = columns.map(quoteName).join(', ');
  if (kind === 'plain') return attempt(script, `create index ${own} on ${table} (${list})`);
  return tryAlterTable(
    script,
    table,
    `add constraint ${own} ${kind === 'primary' ? 'primary key' : 'unique'} (${list})`,
  );
}

async function presentIndexes(script: Script, design: TableDesign): Promise<(IndexDesign & { name: string })[]> {
  const table = await inspectTable(script.session, { schema: design.schema, table: design.name });
  return (table?.indexes ?? []).map(({ name, columns, primary, unique }) => ({
    name,
    kind: primary ? 'primary' : unique ? 'unique' : 'plain',
    columns: columns.map((column) => column ?? ''),
  }));
}
