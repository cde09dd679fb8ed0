import { FILE_FIELD } from '../../../db/common/metadata';
import { quoteText } from '../../../sql/quote';
import { rowHash } from '../../read/plan';
import { setChanges } from '../../read/set-changes';
import { CLEANED_ROWS, cleanedFrom, hasCleanedRows } from '../../state/cleaned-rows';
import { columnList, ROW_HASH } from '../../target/columns';
import type { Merge } from '../merge/merge';

/** A row's file is part of its hash. So the rows of a file that was only renamed take its new name, or they would be appended again. */
export async function followRenamedFiles({ script, plan, table, last, cursor, columns, rows }: Merge): Promise<void> {
  const { renamed } = setChanges(last?.cursor, cursor);
  if (table.isNew || renamed.length === 0) return;
  const others = columns.filter(({ name }) => name !== FILE_FIELD);
  const hashIn = (alias: string, file: string): string =>
    `(select ${rowHash(plan, columns, 'x')} from (select ${columnList(others, alias)}, ${file} as ${FILE_FIELD}) x)`;
  const moves = `with names as (select * from jsonb_to_recordset(${quoteText(JSON.stringify(renamed))}) as n ("from" text, "to" text)),
hashes as (
  select distinct ${hashIn('s', 'n."from"')} as old, ${rowHash(plan, columns, 's')} as new
  from ${rows} s join names n on n."to" = s.${FILE_FIELD})`;
  // After a change of fields, a stored row can have its source row's hash in place of its own.
  await script.run(
    `${moves}
update ${plan.table} t set ${FILE_FIELD} = m.file, ${ROW_HASH} = m.hash
from (select t.tableoid as part, t.ctid as place, n."to" as file, coalesce(h.new, ${hashIn('t', 'n."to"')}) as hash
      from ${plan.table} t join names n on n."from" = t.${FILE_FIELD} left join hashes h on h.old = t.${ROW_HASH}) m
where m.part = t.tableoid and m.place = t.ctid`,
  );
  if (!(await hasCleanedRows(script.session, plan.name))) return;
  await script.run(
    `${moves}\nupdate ${CLEANED_ROWS} c set hash = h.new from hashes h where ${cleanedFrom(plan.name)} and c.hash = h.old`,
  );
}
