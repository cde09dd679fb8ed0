import { basename } from 'node:path';
import type { RunReport } from '../../../server/src/protocol/runs';
import { runOrigin } from '../engine/report-text';
import { readerOf, showTable, updateTable } from './table';

/** Lists the changes of structure that an extract found. With none, it only brings an open list up to date. */
export function showDriftReport(folder: string, report: RunReport): void {
  const rows = report.objects.flatMap(({ name, changes = [] }) => changes.map((change) => [name, change]));
  const read = readerOf(runOrigin(report), ['Source', 'Change'], rows);
  if (rows.length === 0) updateTable(['drift', folder], read);
  else showTable(`Drift Report: ${basename(folder)}`, ['drift', folder], read);
}
