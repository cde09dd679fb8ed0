import type { QueryReport } from '../../../server/src/protocol/jobs';
import { counted } from '../common/wording';

export const SHOWN_ROWS = 1000;
/** One long value must not push every other row's columns off the screen. */
const WIDEST_PADDING = 60;

/** A query's result as aligned text. */
export function queryLines({ columns, rows, rowCount }: QueryReport): string[] {
  if (columns.length === 0) return [`${counted(rowCount, 'row')} changed`];
  const cells = [columns, ...rows.slice(0, SHOWN_ROWS)].map((row) =>
    row.map((value) => value?.replaceAll('\r', '\\r').replaceAll('\n', '\\n') ?? 'NULL'),
  );
  const widths = columns.map((_, at) =>
    Math.min(Math.max(...cells.map((row) => row[at]?.length ?? 0)), WIDEST_PADDING),
  );
  const lines = cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join(' | ')
      .trimEnd(),
  );
  lines.splice(1, 0, widths.map((width) => '-'.repeat(width)).join('-+-'));
  const cut = rowCount > SHOWN_ROWS ? `, of which the first ${counted(SHOWN_ROWS, 'row')} are shown` : '';
  return [...lines, `${counted(rowCount, 'row')}${cut}`];
}
