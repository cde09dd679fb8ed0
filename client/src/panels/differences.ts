import { basename } from 'node:path';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import { DIFFERENCE_NAMES, differingRows, runOrigin } from '../engine/report-text';
import { counted } from '../common/wording';
import { readerOf, showTable, updateTable } from './table';

/** Lists the keys that a verify found to differ. With none, it only brings an open list up to date. */
export function showDifferences(folder: string, report: RunReport): void {
  const rows = report.objects.flatMap(rowsOf);
  const read = readerOf(runOrigin(report), ['Object', 'Difference', 'Key', 'Fields'], rows);
  if (rows.length === 0) updateTable(['differences', folder], read);
  else showTable(`Differences: ${basename(folder)}`, ['differences', folder], read);
}

function rowsOf({ name, comparison }: ObjectReport): string[][] {
  if (!comparison) return [];
  const rows = comparison.differences.map(({ kind, key, fields = [] }) => [
    name,
    DIFFERENCE_NAMES[kind],
    key,
    fields.join(', '),
  ]);
  const unlisted = differingRows(comparison) - rows.length;
  return unlisted > 0 ? [...rows, [name, `and ${counted(unlisted, 'more row')}`, '', '']] : rows;
}
