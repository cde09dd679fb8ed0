import type { GridApi } from 'ag-grid-community';
import type { AuditEntry } from '../../../server/src/protocol/levels';
import { themedGrid, titled } from '../shared/grid';

export function auditGrid(parent: HTMLElement): GridApi<AuditEntry> {
  return themedGrid<AuditEntry>(parent, {
    enableCellTextSelection: true,
    columnDefs: [
      {
        field: 'at',
        headerName: 'When',
        width: 200,
        valueFormatter: ({ data }) => (data ? new Date(data.at).toLocaleString() : ''),
      },
      { field: 'who', headerName: 'Who', width: 130, cellRenderer: titled },
      { field: 'subject', headerName: 'What', flex: 1, minWidth: 200, cellRenderer: titled },
      { field: 'from', headerName: 'From', width: 100 },
      { field: 'to', headerName: 'To', width: 100 },
      { field: 'reason', headerName: 'Why', flex: 1, minWidth: 160, cellRenderer: titled },
    ],
  });
}
