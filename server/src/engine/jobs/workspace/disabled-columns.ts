import type { CatalogObject } from '../../../catalog/model/model';
import { sourceColumn } from '../../../catalog/model/target-names';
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
    const seen = (history.get(object.name) ?? []).flat();
    const known = [...seen, ...object.fields.map(({ metadata }) => metadata.name)];
    const fields = known.filter((name) => unfed.includes(sourceColumn(name)));
    return disabledAmong({ fields, excluded: seen }, object).map(sourceColumn);
  });
  const warnings: string[] = [];
  for (const name of new Set(disabled)) {
    const column = quoteName(name);
    const rows = await script.run(`update ${table} set ${column} = null where ${column} is not null`);
    if (rows > 0) warnings.push(`Column "${name}" was emptied in the earlier rows, since its field is disabled.`);
  }
  return warnings;
}
