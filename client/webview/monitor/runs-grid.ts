import type { GridApi } from 'ag-grid-community';
import type { MonitoredRun } from '../../../server/src/protocol/webviews';
import { themedGrid, titled } from '../shared/grid';
import { duration, statusColumn } from './cells';

const MOVING_KEYS = ['ArrowUp', 'ArrowDown', 'PageUp', 'PageDown', 'Home', 'End'];

/** A click or a key chooses a run. The focus alone does not: it stays on its line while new runs push the rows down. */
export function runsGrid(parent: HTMLElement, onChosen: (runId: string) => void): GridApi<MonitoredRun> {
  parent.addEventListener('keyup', ({ key }) => {
    const run = grid.getDisplayedRowAtIndex(grid.getFocusedCell()?.rowIndex ?? -1)?.data;
    if (run && MOVING_KEYS.includes(key)) onChosen(run.runId);
  });
  const grid = themedGrid<MonitoredRun>(parent, {
    getRowId: ({ data }) => data.runId,
    rowSelection: { mode: 'singleRow', checkboxes: false },
    // Sorting one page would pass for sorting the history.
    defaultColDef: { sortable: false, suppressKeyboardEvent: ({ event }) => event.key === ' ' },
    onCellMouseDown: ({ data }) => data && onChosen(data.runId),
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
  return grid;
}

/** Unknown for a run whose process died. */
function secondsOf({ status, startedAt, finishedAt }: MonitoredRun): number | undefined {
  if (finishedAt === null && status !== 'running') return undefined;
  return Math.max((finishedAt === null ? Date.now() : Date.parse(finishedAt)) - Date.parse(startedAt), 0) / 1000;
}
