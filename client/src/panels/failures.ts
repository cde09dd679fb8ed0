import { basename } from 'node:path';
import type { RunReport } from '../../../server/src/protocol/runs';
import type { Actions } from '../common/notify';
import { failuresOf, runOrigin } from '../engine/report-text';
import { readerOf, showTable } from './table';

/** The button for a run's notification, which has room for only one error. */
export function failuresAction(folder: string, report: RunReport): Actions {
  const rows = failuresOf(report).map(({ name, error }) => [name, error]);
  if (rows.length < 2) return {};
  const read = readerOf(runOrigin(report), ['Name', 'Error'], rows);
  return { 'Show Failures': () => showTable(`Failures: ${basename(folder)}`, ['failures', folder], read) };
}
