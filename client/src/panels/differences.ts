import { basename } from 'node:path';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import { DIFFERENCE_NAMES, differingRows, totals } from '../engine/report-text';
import { counted } from '../common/wording';
import { readerOf, showTable } from './table';

/** Lists the keys that a verify found to differ, if there are any. */
export function showDifferences(folder: string, report: RunReport): void {
  const rows = report.objects.flatMap(rowsOf);
  if (rows.length === 0) return;
  const origin = `${totals(report)}. Environment ${report.environment}, target ${report.target}`;
  const read = readerOf(origin, ['Object', 'Difference', 'Key', 'Fields'], rows);
  showTable(`Differences: ${basename(folder)}`, ['differences', folder], read);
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
