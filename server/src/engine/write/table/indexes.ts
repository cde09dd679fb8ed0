import { cutName } from '../../../catalog/metadata/names';
import { DatabaseFailure } from '../../../db/common/database-failure';
import { Failure } from '../../../protocol/failure';
import { qualifiedName, quoteName } from '../../../sql/quote';
import { sameSet } from '../../read/changes/staleness';
import type { LoadPlan } from '../../read/plan';
import { alterTable, identifyByWholeRow } from '../../target/alter-table';
import type { Column } from '../../target/columns';
import type { TargetIndex, TargetTable } from '../../target/inspect-table';
import { columnsWithNulls, keyList } from '../../target/keys';
import type { Script } from '../../target/script';
import { isSortable } from '../../target/types';

// Tidemark knows its own indexes by their names, and leaves all others alone.
const OWN_KEY = /_tidemark_key_\d+$/;
const NAME_PREFIX_BYTES = 36;

/** Whether the table has an index that already keeps its rows unique by `key`. */
export function hasKeyIndex(table: TargetTable, plan: LoadPlan, key: Column[]): boolean {
  return table.indexes.some((index) => servesKey(index, plan, key));
}

/** Drops Tidemark's index for a key that no longer applies, which would refuse rows that are now right. */
export async function dropOutdatedKey(
  script: Script,
  plan: LoadPlan,
  table: TargetTable,
  key: Column[],
): Promise<void> {
  for (const index of table.indexes) {
    if (!OWN_KEY.test(index.name) || servesKey(index, plan, key)) continue;
    if (!index.primary) {
      await script.run(`drop index ${qualifiedName(plan.name.schema, index.name)}`);
      continue;
    }
    await alterTable(script, plan.table, `drop constraint ${quoteName(index.name)}`);
    const relaxed = index.columns.flatMap((name) => (name ? `alter column ${quoteName(name)} drop not null` : []));
    await alterTable(script, plan.table, ...relaxed);
  }
}

/** Adds the index that later loads look rows up by. It is built after the rows are in, which is much faster. */
export async function addKeyIndex(script: Script, plan: LoadPlan, table: TargetTable, key: Column[]): Promise<void> {
  const indexed = key.length > 0 && !hasKeyIndex(table, plan, key);
  const primary =
    indexed &&
    canBePrimary(plan, key) &&
    table.indexes.every((index) => !index.primary || OWN_KEY.test(index.name)) &&
    (table.isNew || (await columnsWithNulls(script, plan.table, key)).size === 0);
  const name = indexName(plan, table, 'key');
  if (primary) {
    await alterTable(script, plan.table, `add constraint ${name} primary key (${keyList(key)})`);
    return;
  }
  if (indexed) await script.run(`create unique index ${name} on ${plan.table} (${keyList(key)}) nulls not distinct`);
  if (table.isNew) await identifyByWholeRow(script, plan.table);
}

function servesKey(index: TargetIndex, plan: LoadPlan, key: Column[]): boolean {
  const parts = key.map((column) => column.name);
  return index.unique && sameSet(index.columns, parts) && (!index.primary || canBePrimary(plan, key));
}

export function canBePrimary(plan: LoadPlan, key: Column[]): boolean {
  const nullable = plan.columns.some((column) => column.field.nullable && plan.key.includes(column.name));
  return !nullable && key.every((column) => isSortable(column.type));
}

/** The table's oid makes the name unique, whatever was cut from it and whichever tables were renamed before. */
export function indexName(plan: LoadPlan, table: TargetTable, purpose: string): string {
  return quoteName(`${cutName(plan.name.table, NAME_PREFIX_BYTES)}_tidemark_${purpose}_${table.oid}`);
}

/** PostgreSQL's words for a value that is too long for an index name neither the key nor a way out. */
export function explainLongKey(error: unknown, plan: LoadPlan): unknown {
  if (error instanceof DatabaseFailure && error.code === '54011' && error.message.includes('index')) {
    const limit = `The key has ${plan.key.length} fields, which is more than an index takes.`;
    return new Failure(`${limit} Choose a shorter "candidateKey", or "append", which needs none. ${error.message}`, {
      cause: error,
    });
  }
  const tooLong = error instanceof DatabaseFailure && error.code === '54000' && error.message.includes('index row');
  if (!tooLong || plan.key.length === 0) return error;
  return new Failure(
    `A value of the key (${plan.key.join(', ')}) is too long for an index, which takes about 2,700 bytes. Choose a ` +
      `shorter "candidateKey", or "append", which needs none. ${error.message}`,
    { cause: error },
  );
}
