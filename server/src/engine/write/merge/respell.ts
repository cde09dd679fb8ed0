import { keepsVersions } from '../../../catalog/model/strategies';
import { Failure } from '../../../protocol/failure';
import { quoteText } from '../../../sql/quote';
import { infersTypes, isFile } from '../../read/plan';
import { columnOf, type Column } from '../../target/columns';
import { CONVENTIONS, meaningOf, PLAIN } from '../../target/spellings';
import { isText } from '../../target/types';
import type { Merge } from './merge';

/**
 * A key column that has just become text holds `2024-01-31`, where the source now sends `31.01.2024`. The stored keys
 * take the source's spelling, or each row would be loaded a second time.
 */
export async function respellKeys({ script, plan, table, rows }: Merge, key: Column[]): Promise<void> {
  if (!infersTypes(plan)) return;
  for (const column of key) {
    const former = table.columns.find(({ name }) => name === column.name)?.type;
    if (former === undefined || isText(former) || !isText(column.type)) continue;
    const [read, stored] = [columnOf('s', column), columnOf('t', column)];
    // Read the wrong way round, 01/02/2024 would give its spelling to another row's key.
    const monthFirst =
      /^M/i.test(String(plan.object.options.dateFormat)) ||
      (await script.any(`${rows} s where ${read} ~ '^[0-9]{1,2}[./-](1[3-9]|[23][0-9])[./-][0-9]{4}'`));
    for (const convention of CONVENTIONS.filter(({ dayFirst }) => !monthFirst || !dayFirst)) {
      await script.run(
        `update ${plan.table} t set ${columnOf(undefined, column)} = n.spelling
from (select ${meaningOf(read, convention)} as meaning, min(${read}) as spelling from ${rows} s
      where not exists (select from ${plan.table} t where ${stored} = ${read}) group by 1) n
where n.meaning = ${meaningOf(stored, PLAIN)} and not exists (select from ${rows} s where ${read} = ${stored})`,
      );
    }
  }
}

/** The ways to write a date that a file may use, but that `meaningOf` does not read. */
const UNREAD = [
  String.raw`^(\d{1,4}[-/. ]+[a-z]{3,9}|[a-z]{3,9}[-/. ]+\d\d?)[-/., ]+\d`,
  String.raw`^\d\d?[-/.]\d\d?[-/.]\d\d($|[ T,])`,
  String.raw`^\d{8}$|^\d\d?\. \d`,
  String.raw`:\d\d([.,]\d+)?\s?([ap]m|utc|gmt|[-+](?!00(:00)?$)\d\d)`,
].join('|');

/**
 * A column of dates that has just become text holds `2024-01-31`, where the file says `31-Jan-24`. If rows are known by
 * that column, each would be loaded a second time.
 */
export async function refuseLostSpellings({ script, plan, table, rows, columns }: Merge): Promise<void> {
  if (!isFile(plan)) return;
  const appends = keepsVersions(plan.object.mergeStrategy);
  for (const column of columns) {
    const former = table.columns.find(({ name }) => name === column.name)?.type ?? '';
    const identifies = appends || (!plan.full && plan.key.includes(column.name));
    if (!identifies || !/^(?:date|timestamp)/.test(former) || !isText(column.type)) continue;
    if (!(await script.any(`${rows} s where ${columnOf('s', column)} ~* ${quoteText(UNREAD)}`))) continue;
    throw new Failure(
      `Column "${column.name}" can't become text: its stored dates would not match the file's spelling, so rows would be ` +
        `loaded twice. Take the field's "type" away, or ${appends ? `drop ${plan.table} and load` : 'load in full'}.`,
      appends ? {} : { detail: { code: 'full-load-needed', object: plan.object.name } },
    );
  }
}
