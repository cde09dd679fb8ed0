/** What an `append` load has to know of the rows that a replication's clean-up took out of its table. */
import type { Session } from '../../db/common/session';
import { quoteText } from '../../sql/quote';
import type { TableName } from '../target/inspect-table';
import type { Script } from '../target/script';

/**
 * `identity` holds, as texts, the fields that tell one change record from another. By them a row is found again while
 * its hash is `outdated`, after a change of fields.
 */
export const CLEANED_ROWS = '_tidemark.cleaned_rows';

/** The condition that picks one table's entries from `CLEANED_ROWS c`. */
export function cleanedFrom({ schema, table }: TableName): string {
  return `c.target_schema = ${quoteText(schema)} and c.target_table = ${quoteText(table)}`;
}

export function wasCleaned(name: TableName, hash: string): string {
  return `exists (select from ${CLEANED_ROWS} c where ${cleanedFrom(name)} and c.hash = ${hash})`;
}

/** Also for a state that has not been migrated, as `verify` can meet. */
export async function hasCleanedRows(session: Session, name: TableName): Promise<boolean> {
  const { rows } = await session.query('select to_regclass($1) as found', [CLEANED_ROWS]);
  if (!rows[0]?.found) return false;
  return (await session.query(`select from ${CLEANED_ROWS} c where ${cleanedFrom(name)} limit 1`)).count > 0;
}

/** `names` goes from the columns' old names to their new ones. */
export async function renameInCleanedRows(script: Script, name: TableName, names: Map<string, string>): Promise<void> {
  if (!(await hasCleanedRows(script.session, name))) return;
  const map = `${quoteText(JSON.stringify(Object.fromEntries(names)))}::jsonb`;
  const renamed = (column: string): string =>
    `${column} = (select coalesce(jsonb_object_agg(coalesce(${map} ->> key, key), value), '{}') from jsonb_each(${column}))`;
  await script.run(
    `update ${CLEANED_ROWS} c set ${renamed('identity')}, ${renamed('digests')} where ${cleanedFrom(name)}`,
  );
}
