import { cutName } from '../../catalog/names';
import { qualifiedName, quoteName } from '../../sql/quote';
import { ROW_HASH, type Column } from './columns';
import { columnsWithNulls, keyList } from './keys';
import type { LoadPlan } from './plan';
import { identifyByWholeRow } from './replica-identity';
import type { Script } from './script';
import { sameSet } from './staleness';
import type { TargetIndex, TargetTable } from './target-table';
import { isSortable } from './types';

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
    await script.run(`alter table ${plan.table} drop constraint ${quoteName(index.name)}`);
    const relaxed = index.columns.flatMap((name) => (name ? `alter column ${quoteName(name)} drop not null` : []));
    await script.run(`alter table ${plan.table} ${relaxed.join(', ')}`);
  }
}

/** Adds the index that later loads look rows up by. It is built after the rows are in, which is much faster. */
export async function addIndex(script: Script, plan: LoadPlan, table: TargetTable, key: Column[]): Promise<void> {
  const indexed = key.length > 0 && !hasKeyIndex(table, plan, key);
  const primary =
    indexed &&
    canBePrimary(plan, key) &&
    table.indexes.every((index) => !index.primary || OWN_KEY.test(index.name)) &&
    (table.isNew || (await columnsWithNulls(script, plan.table, key)).size === 0);
  const name = indexName(plan, table, 'key');
  if (primary) {
    await script.run(`alter table ${plan.table} add constraint ${name} primary key (${keyList(key)})`);
    return;
  }
  if (indexed) await script.run(`create unique index ${name} on ${plan.table} (${keyList(key)}) nulls not distinct`);
  if (plan.object.mergeStrategy === 'append' && !table.indexes.some((index) => index.columns[0] === ROW_HASH)) {
    await script.run(`create index ${indexName(plan, table, 'hash')} on ${plan.table} (${ROW_HASH})`);
  }
  if (table.isNew) await identifyByWholeRow(script, plan);
}

function servesKey(index: TargetIndex, plan: LoadPlan, key: Column[]): boolean {
  const parts = key.map((column) => column.name);
  return index.unique && sameSet(index.columns, parts) && (!index.primary || canBePrimary(plan, key));
}

function canBePrimary(plan: LoadPlan, key: Column[]): boolean {
  const nullable = plan.columns.some((column) => column.field.nullable && plan.key.includes(column.name));
  return !nullable && key.every((column) => isSortable(column.type));
}

/** The table's oid makes the name unique, whatever was cut from it and whichever tables were renamed before. */
function indexName(plan: LoadPlan, table: TargetTable, purpose: 'key' | 'hash'): string {
  return quoteName(`${cutName(plan.name.table, NAME_PREFIX_BYTES)}_tidemark_${purpose}_${table.oid}`);
}
