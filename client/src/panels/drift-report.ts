import { basename } from 'node:path';
import type { RunReport } from '../../../server/src/protocol/runs';
import { readerOf, showTable } from './table';

/** Lists the changes of structure that an extract found, if there are any. */
export function showDriftReport(folder: string, { objects, environment, startedAt }: RunReport): void {
  const rows = objects.flatMap(({ name, changes = [] }) => changes.map((change) => [name, change]));
  if (rows.length === 0) return;
  const origin = `Changes of structure found ${new Date(startedAt).toLocaleString()}, environment ${environment}`;
  showTable(`Drift Report: ${basename(folder)}`, ['drift', folder], readerOf(origin, ['Source', 'Change'], rows));
}
