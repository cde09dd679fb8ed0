/** A field that is added with a constant default has that value in the source's older rows. */
import { DatabaseFailure } from '../../../db/common/database-failure';
import { quoteText } from '../../../sql/quote';
import { cast } from '../../target/casts';
import { columnOf } from '../../target/columns';
import type { Merge } from '../merge/merge';
import { byValue, type Compared } from '../merge/pairing';

export interface AddedDefault extends Compared {
  /** The source's key has the field, so a row with another value there is another row. */
  inKey: boolean;
}

/** Not of a field that was merely enabled, which had its own values all along. */
export async function addedDefaults(merge: Merge): Promise<AddedDefault[]> {
  const { plan, altered, last, source, columns } = merge;
  const added = plan.columns.filter(
    ({ name, field }) => altered.added.includes(name) && !last?.excluded.includes(field.name),
  );
  if (added.length === 0) return [];
  const { metadata, key } = plan.object;
  const structures = (await source?.structures?.()) ?? [];
  const defaults = structures.find(
    ({ schema, name }) => schema === metadata.schema && name === metadata.name,
  )?.defaults;
  const found: AddedDefault[] = [];
  for (const { name, field } of added) {
    const given = defaults?.find((each) => each.field === field.name)?.value;
    const type = columns.find((column) => column.name === name)?.type;
    if (given?.kind !== 'constant' || type === undefined) continue;
    const value = cast(`(${quoteText(given.text)}::${field.targetType})`, field.targetType, type, plan.timezone);
    if (!(await isValid(merge, value))) continue;
    const inKey = [...key, ...(metadata.primaryKey ?? [])].includes(field.name);
    found.push({ inKey, t: byValue(value, type), s: byValue(columnOf('s', { name }), type) });
  }
  return found;
}

async function isValid({ script }: Merge, value: string): Promise<boolean> {
  await script.ask('savepoint added_default');
  try {
    await script.ask(`select ${value}`);
    await script.ask('release savepoint added_default');
    return true;
  } catch (error) {
    if (!(error instanceof DatabaseFailure && error.code?.startsWith('22'))) throw error;
    await script.ask('rollback to savepoint added_default');
    return false;
  }
}
