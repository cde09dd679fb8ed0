import type { DatabaseFailure } from '../../../../db/common/database-failure';
import { qualifiedName, quoteName } from '../../../../sql/quote';
import { tryAlterTable } from '../../../target/alter-table';
import { inspectTable, isPublished } from '../../../target/inspect-table';
import { attempt, type Script } from '../../../target/script';
import { isNumber, isTime } from '../../../target/types';
import { sameColumns, type IndexDesign, type TableDesign } from './design';
import { DEFINED_NAME, OWN_NAME, ownName } from './own-names';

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
      const wanted = design.indexes.some((it) => nameOf(design, it) === name);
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

function build(script: Script, design: TableDesign, index: IndexDesign): Promise<DatabaseFailure | undefined> {
  const { kind, columns, nullsNotDistinct, deferrable } = index;
  const own = quoteName(nameOf(design, index));
  const list = columns.map(quoteName).join(', ');
  if (kind === 'plain') return attempt(script, `create index ${own} on ${design.table} (${list})`);
  const key = kind === 'primary' ? 'primary key' : `unique${nullsNotDistinct ? ' nulls not distinct' : ''}`;
  const timing = deferrable ? ` deferrable initially ${deferrable}` : '';
  return tryAlterTable(script, design.table, `add constraint ${own} ${key} (${list})${timing}`);
}

/** A key with other rules has another name, and so is made anew. */
function nameOf({ name }: TableDesign, { kind, columns, nullsNotDistinct, deferrable }: IndexDesign): string {
  return ownName(name, columns, [PURPOSES[kind], nullsNotDistinct && 'nulls', deferrable].filter(Boolean).join('_'));
}

/** Drops those of Tidemark's own that a long value may not fit into, and answers with them. */
export async function dropIndexesOnText(script: Script, design: TableDesign): Promise<IndexDesign[]> {
  const isLong = (name: string): boolean =>
    design.columns.some((column) => column.name === name && !isNumber(column.type) && !isTime(column.type));
  const dropped: IndexDesign[] = [];
  for (const { name, ...index } of await presentIndexes(script, design)) {
    if (!OWN_NAME.test(name) || !index.columns.some(isLong)) continue;
    const refusal = await (index.kind === 'plain'
      ? attempt(script, `drop index ${qualifiedName(design.schema, name)}`)
      : tryAlterTable(script, design.table, `drop constraint ${quoteName(name)}`));
    if (!refusal) dropped.push(design.indexes.find((it) => nameOf(design, it) === name) ?? index);
  }
  return dropped;
}

async function presentIndexes(script: Script, design: TableDesign): Promise<(IndexDesign & { name: string })[]> {
  const table = await inspectTable(script.session, { schema: design.schema, table: design.name });
  return (table?.indexes ?? [])
    .filter(({ name }) => !DEFINED_NAME.test(name))
    .map(({ name, columns, primary, unique }) => ({
      name,
      kind: primary ? 'primary' : unique ? 'unique' : 'plain',
      columns: columns.map((column) => column ?? ''),
    }));
}
