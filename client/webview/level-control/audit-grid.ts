import type { ColDef, GridApi, ICellRendererParams } from 'ag-grid-community';
import type { AuditEntry } from '../../../server/src/protocol/levels';
import { element } from '../shared/dom';
import { themedGrid } from '../shared/grid';

const titled: ColDef<AuditEntry> = {
  cellRenderer: ({ value }: ICellRendererParams<AuditEntry, string | null>) =>
    element('span', { title: value ?? '' }, value ?? ''),
};

export function auditGrid(parent: HTMLElement): GridApi<AuditEntry> {
  return themedGrid<AuditEntry>(parent, {
    enableCellTextSelection: true,
    columnDefs: [
      {
        field: 'at',
        headerName: 'When',
        width: 180,
        valueFormatter: ({ data }) => (data ? new Date(data.at).toLocaleString() : ''),
      },
      { field: 'who', headerName: 'Who', width: 130, ...titled },
      { field: 'subject', headerName: 'What', flex: 1, minWidth: 200, ...titled },
      { field: 'from', headerName: 'From', width: 100 },
      { field: 'to', headerName: 'To', width: 100 },
      { field: 'reason', headerName: 'Why', flex: 1, minWidth: 160, ...titled },
    ],
  });
}
