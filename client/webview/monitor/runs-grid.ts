import type { GridApi } from 'ag-grid-community';
import type { MonitoredRun } from '../../../server/src/protocol/webviews';
import { themedGrid, titled } from '../shared/grid';
import { duration, statusColumn } from './cells';

/** The selection follows the focus, so the arrow keys choose a run as a click does. */
export function runsGrid(parent: HTMLElement, onSelectionChanged: () => void): GridApi<MonitoredRun> {
  return themedGrid<MonitoredRun>(parent, {
    getRowId: ({ data }) => data.runId,
    rowSelection: { mode: 'singleRow', checkboxes: false },
    onSelectionChanged,
    onCellFocused: ({ api, rowIndex }) => api.getDisplayedRowAtIndex(rowIndex ?? -1)?.setSelected(true),
    columnDefs: [
      { field: 'title', headerName: 'Run', flex: 1, minWidth: 130, cellRenderer: titled },
      statusColumn(),
      {
        field: 'startedAt',
        headerName: 'Started',
        width: 200,
        valueFormatter: ({ data }) => (data ? new Date(data.startedAt).toLocaleString() : ''),
      },
      {
        headerName: 'Time',
        type: 'rightAligned',
        width: 100,
        valueGetter: ({ data }) => data && secondsOf(data),
        valueFormatter: ({ value }: { value?: number }) => duration(value),
      },
      { field: 'totals', headerName: 'Counts', flex: 2, minWidth: 200, cellRenderer: titled },
    ],
  });
}

/** Unknown for a run whose process died. */
function secondsOf({ status, startedAt, finishedAt }: MonitoredRun): number | undefined {
  if (finishedAt === null && status !== 'running') return undefined;
  return Math.max((finishedAt === null ? Date.now() : Date.parse(finishedAt)) - Date.parse(startedAt), 0) / 1000;
}
