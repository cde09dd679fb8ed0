import { Failure } from '../../protocol/failure';
import { quoteText } from '../../sql/quote';
import { columnOf } from '../load/columns';
import type { Merge } from '../load/merge/merge';
import { isFile } from '../load/stage';
import { isText } from '../load/types';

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
  const appends = plan.object.mergeStrategy === 'append';
  for (const column of columns) {
    const former = table.columns.find(({ name }) => name === column.name)?.type ?? '';
    const identifies = appends || (!plan.full && plan.key.includes(column.name));
    if (!identifies || !/^(?:date|timestamp)/.test(former) || !isText(column.type)) continue;
    if (!(await script.any(`${rows} s where ${columnOf('s', column)} ~* ${quoteText(UNREAD)}`))) continue;
    throw new Failure(
      `Column "${column.name}" can't become text: its stored dates would not match the file's spelling, so rows would be ` +
        `loaded twice. Take the field's "type" away, or ${appends ? `drop ${plan.table} and load` : 'run "load --full"'}.`,
    );
  }
}
