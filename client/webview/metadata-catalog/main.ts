import type { RowClickedEvent } from 'ag-grid-community';
import { BUILT_IN, type ObjectId, type ObjectRow } from '../../../server/src/protocol/grid';
import { button, element, iconButton } from '../shared/dom';
import { themedGrid } from '../shared/grid';
import { coalesced } from '../shared/page';
import { change, changeLevel, page, pick, travel } from './actions';
import { Details } from './details';
import { noticesFor } from './notices';
import { ADVANCED_SETTINGS, objectColumns } from './object-columns';
import './style.css';

const search = element('vscode-textfield', { placeholder: 'Search objects', label: 'Search objects' });
const count = element('span', { className: 'count muted', role: 'status' });
const bulk = [
  button('Enable', () => change(selected(), ['enabled'], true)),
  button('Disable', () => change(selected(), ['enabled'], false)),
  button('Set Strategy…', () => pick(selected(), 'mergeStrategy')),
  button('Change Level…', () => changeLevel(selected())),
];
const history = [iconButton('discard', 'Undo', () => travel('undo')), iconButton('redo', 'Redo', () => travel('redo'))];
const notices = element('div');
const objects = element('div', { className: 'grid objects' });
const details = new Details(() => grid.setFocusedCell(grid.getFocusedCell()?.rowIndex ?? 0, 'fields'));
document.body.append(
  element('div', { className: 'toolbar' }, search, count, ...bulk, ...history),
  notices,
  objects,
  details.root,
);

let rows: ObjectRow[] = [];
const grid = themedGrid<ObjectRow>(objects, {
  columnDefs: objectColumns((row) => details.open(row)),
  getRowId: ({ data }) => data.object,
  rowClassRules: { off: ({ data }) => !data?.enabled },
  rowSelection: { mode: 'multiRow', selectAll: 'filtered' },
  onRowClicked: selectByClick,
  selectionColumnDef: { width: 34, maxWidth: 34, pinned: 'left' },
  onSelectionChanged: showCount,
  onModelUpdated: showCount,
  onCellFocused({ api, rowIndex }) {
    const row = rowIndex === null ? undefined : api.getDisplayedRowAtIndex(rowIndex)?.data;
    if (row) void details.follow(row);
  },
});

let lastClicked = 0;

/** Only with Ctrl or Shift: a plain click edits a cell, and must not add its row to the next bulk change. */
function selectByClick({ api, node, rowIndex, event }: RowClickedEvent<ObjectRow>): void {
  if (!(event instanceof MouseEvent) || rowIndex === null) return;
  if (event.ctrlKey || event.metaKey) node.setSelected(!node.isSelected());
  if (!event.shiftKey) return void (lastClicked = rowIndex);
  const [first, last] = [Math.min(lastClicked, rowIndex), Math.max(lastClicked, rowIndex)];
  const nodes = Array.from({ length: last - first + 1 }, (_, at) => api.getDisplayedRowAtIndex(first + at) ?? []);
  api.setNodesSelected({ nodes: nodes.flat(), newValue: true });
}

/** A selected row that the search hides is left out, so that nothing changes unseen. */
function selected(): ObjectRow[] {
  return grid.getSelectedNodes().flatMap(({ data, displayed }) => (data && displayed ? data : []));
}

function showCount({ api }: { api: { getDisplayedRowCount(): number } }): void {
  const [shown, chosen] = [api.getDisplayedRowCount(), rows.length > 0 ? selected().length : 0];
  const parts = [
    `${rows.filter(({ enabled }) => enabled).length.toLocaleString()} of ${rows.length.toLocaleString()} enabled`,
    shown < rows.length && `${shown.toLocaleString()} found`,
    chosen > 0 && `${chosen.toLocaleString()} selected`,
  ];
  count.textContent = parts.filter(Boolean).join(' · ');
  for (const action of bulk) action.disabled = chosen === 0 || objects.inert;
}

function goTo({ object }: ObjectId): void {
  grid.setGridOption('quickFilterText', (search.value = ''));
  const node = grid.getRowNode(object);
  node?.setSelected(true, true);
  if (node) grid.ensureNodeVisible(node, 'middle');
}

const refresh = coalesced(async () => {
  const answer = await page.call('grid', null);
  notices.replaceChildren(...noticesFor(answer));
  // The last good rows stay through a half-typed line, and with them the scroll position and the selection.
  objects.inert = details.root.inert = answer.broken !== undefined;
  if (answer.broken) return showCount({ api: grid });
  rows = answer.rows;
  grid.setGridOption('rowData', rows);
  grid.setColumnsVisible(['source'], new Set(rows.map(({ source }) => source)).size > 1);
  grid.setColumnsVisible(
    ['drift'],
    rows.some(({ drift }) => drift),
  );
  grid.setColumnsVisible(
    ['problems'],
    rows.some(({ problems }) => problems.length > 0),
  );
  for (const key of ADVANCED_SETTINGS) {
    const isWritten = rows.some(({ settings }) => settings[key] && settings[key].inherited !== BUILT_IN);
    grid.setColumnsVisible([key], answer.advanced || isWritten);
  }
  showCount({ api: grid });
  if (answer.show) goTo(answer.show);
  await details.refresh();
});

function onShortcut(event: KeyboardEvent): void {
  const focused = event.composedPath()[0];
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  if (focused instanceof Element && focused.matches('textarea, input:not([type=checkbox])')) return;
  const key = event.key.toLowerCase();
  if (key === 'f') search.focus();
  else if (key === 'z' || key === 'y') void travel(key === 'y' || event.shiftKey ? 'redo' : 'undo');
  else return;
  event.preventDefault();
  event.stopPropagation();
}

search.addEventListener('input', () => grid.setGridOption('quickFilterText', search.value));
document.addEventListener('keydown', onShortcut, true);
page.on('changed', refresh);
void refresh();
