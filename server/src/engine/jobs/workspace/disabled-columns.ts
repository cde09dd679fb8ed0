import { targetName } from '../../../catalog/metadata/names';
import type { CatalogObject } from '../../../catalog/model/model';
import { quoteName } from '../../../sql/quote';
import { disabledAmong } from '../../state/held-fields';
import type { Script } from '../../target/script';
import type { FieldHistory } from './field-history';
import type { SandboxTable } from './structure/sandbox';

/** The rows that stay in a table of Tidemark's own lose the values of fields that were disabled since. Answers with warnings. */
export async function clearDisabledColumns(
  script: Script,
  { table, columns, design }: SandboxTable,
  objects: CatalogObject[],
  history: FieldHistory,
): Promise<string[]> {
  const unfed = columns.map(({ name }) => name).filter((name) => !design.columns.some((it) => it.name === name));
  const disabled = objects.flatMap((object) => {
    const seen = (history.get(object.name) ?? []).flat().map(targetName);
    const known = [...seen, ...object.fields.map(({ metadata }) => targetName(metadata.name))];
    return disabledAmong({ fields: unfed.filter((name) => known.includes(name)), excluded: seen }, object);
  });
  const warnings: string[] = [];
  for (const name of new Set(disabled)) {
    const column = quoteName(name);
    const rows = await script.run(`update ${table} set ${column} = null where ${column} is not null`);
    if (rows > 0) warnings.push(`Column "${name}" was emptied in the earlier rows, since its field is disabled.`);
  }
  return warnings;
}
