import type { ColDef } from 'ag-grid-community';
import type { GridSetting, ObjectRow } from '../../../server/src/protocol/grid';
import type { PickedSetting } from '../../../server/src/protocol/webviews';
import { element, icon } from '../shared/dom';
import { change, changeLevel, pick } from './actions';
import { acting, driftColumn, enabledColumn, pickedColumn, rendered, typedColumn } from './cells';

type Column = ColDef<ObjectRow>;

const KIND_ICONS: Record<string, string> = { table: 'table', file: 'file' };

export const ADVANCED_SETTINGS: GridSetting[] = ['loadStrategy', 'loadGroup', 'variations'];

const picked = (key: PickedSetting): Column => pickedColumn(key, (row: ObjectRow) => pick([row], key));
const typed = (key: GridSetting): Column => typedColumn(key, (row: ObjectRow, value) => change([row], [key], value));
const problemText = (row?: ObjectRow): string => row?.problems.map(({ message }) => message).join('\n') ?? '';

function nameCell(row: ObjectRow): HTMLElement {
  const worst = row.problems.find(({ severity }) => severity === 'error') ?? row.problems[0];
  const mark = worst ? (worst.severity === 'error' ? 'error' : 'warning') : (KIND_ICONS[row.kind] ?? 'eye');
  return element('span', { title: `${row.object}\n${problemText(row)}`.trim() }, icon(mark), row.label);
}

export function objectColumns(showDetails: (row: ObjectRow) => unknown): Column[] {
  const link = (text: (row: ObjectRow) => string): Column => ({
    ...acting(showDetails),
    ...rendered((row: ObjectRow) => element('span', { className: 'link' }, text(row))),
    equals: () => false,
  });
  return [
    enabledColumn(
      ({ label }: ObjectRow) => label,
      (row) => change([row], ['enabled'], !row.enabled),
    ),
    { field: 'source', headerName: 'Source', width: 90 },
    { field: 'label', headerName: 'Object', pinned: 'left', width: 230, equals: () => false, ...rendered(nameCell) },
    driftColumn(),
    {
      field: 'estimatedRows',
      headerName: 'Est. Rows',
      type: 'rightAligned',
      width: 92,
      valueFormatter: ({ data }) => data?.estimatedRows?.toLocaleString() ?? '',
      getQuickFilterText: () => '',
    },
    { ...pickedColumn('level', (row: ObjectRow) => changeLevel([row])), headerName: 'Level', width: 96 },
    { ...picked('mergeStrategy'), headerName: 'Merge Strategy', width: 136 },
    { ...picked('watermark'), headerName: 'Watermark', width: 112 },
    { ...picked('candidateKey'), headerName: 'Candidate Key', width: 130 },
    {
      ...typed('where'),
      headerName: 'Where',
      flex: 3,
      minWidth: 120,
      cellClass: 'code',
      cellEditor: 'agLargeTextCellEditor',
      cellEditorPopup: true,
      cellEditorParams: { rows: 4, maxLength: 1_000_000 },
    },
    { ...picked('loadStrategy'), headerName: 'Load Strategy', width: 126, initialHide: true },
    { ...typed('loadGroup'), headerName: 'Load Group', width: 108, initialHide: true },
    { ...typed('variations'), headerName: 'Variations', width: 92, initialHide: true },
    {
      colId: 'fields',
      headerName: 'Fields',
      width: 76,
      valueGetter: ({ data }) => data?.fields.total,
      getQuickFilterText: () => '',
      ...link(({ fields }) => `${fields.enabled} of ${fields.total}`),
    },
    { ...picked('deletes'), headerName: 'Deletes', width: 84 },
    { field: 'options', headerName: 'Options', width: 80, ...link(({ options }) => options || 'default') },
    {
      colId: 'problems',
      headerName: 'Problems',
      pinned: 'right',
      width: 180,
      initialHide: true,
      valueGetter: ({ data }) => problemText(data),
      ...rendered((row: ObjectRow) => element('span', { title: problemText(row) }, problemText(row))),
    },
  ];
}
