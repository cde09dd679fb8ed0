import { columnOf } from '../columns';
import { isText } from '../types';
import type { Merge } from './merge';

/** SQL that orders the versions of a row, from oldest to newest; undefined where there is no watermark. */
export function versionOf({ plan, columns }: Merge, alias: string): string | undefined {
  if (!plan.watermark) return undefined;
  const { column, kind } = plan.watermark;
  const value = columnOf(alias, column);
  if (!columns.some(({ name, type }) => name === column.name && isText(type))) return value;
  // As text, 9 would come after 10. A column that was widened to text can also hold values of an earlier type.
  return kind === 'integer'
    ? `(case when ${value} ~ '^-?[0-9]+$' then ${value}::numeric end)`
    : `(case when ${value} ~ '^([0-9]{4,}-[0-9]{2}-[0-9]{2}|-?infinity$)' then ${value}::timestamptz end)`;
}

/** The start of an `order by` list that puts the newest version first. */
export function newestFirst(merge: Merge, alias: string): string {
  const version = versionOf(merge, alias);
  return version === undefined ? '' : `${version} desc nulls last, `;
}
