import type { ColDef, ICellRendererParams } from 'ag-grid-community';
import type { DataPage } from '../../../server/src/protocol/webviews';
import { button, element, iconButton } from '../shared/dom';
import { themedGrid } from '../shared/grid';
import { coalesced, Page } from '../shared/page';
import './style.css';

type Row = DataPage['rows'][number];

const PAGE_ROWS = 200;

const page = new Page<'data'>();
let shown = { offset: 0, more: false, range: '' };
let wanted = { offset: 0, unasked: false };

const origin = element('span', { className: 'grow' });
const range = element('span', { className: 'muted', role: 'status' });
const previous = iconButton('chevron-left', 'Previous Page', () => read(shown.offset - PAGE_ROWS));
const next = iconButton('chevron-right', 'Next Page', () => read(shown.offset + PAGE_ROWS));
const refresh = iconButton('refresh', 'Refresh', () => read(shown.offset));
const actions = element('span', { className: 'actions' });
const body = element('div', { className: 'grid' });
document.body.append(element('div', { className: 'toolbar' }, origin, actions, range, previous, next, refresh), body);

// Sorting one page would pass for sorting the table.
const grid = themedGrid<Row>(body, { defaultColDef: { sortable: false }, enableCellTextSelection: true });

function valueCell({ value }: ICellRendererParams<Row, string | null>): HTMLElement {
  return value == null ? element('span', { className: 'null' }, 'NULL') : element('span', { title: value }, value);
}

function column({ name, type }: DataPage['columns'][number], index: number, rows: Row[]): ColDef<Row> {
  const headerName = type ? `${name} (${type})` : name;
  // Headings are bold, and so wider.
  const longest = Math.max(headerName.length * 1.1 + 1, ...rows.map((row) => row[index]?.length ?? 0));
  return {
    colId: String(index),
    headerName,
    // A report's sentences are there to be read whole, and differ from page to page.
    ...(type
      ? { initialWidth: Math.min(24 + longest * 7.5, 360), cellClass: 'code' }
      : { width: Math.min(24 + longest * 7.5, 900) }),
    valueGetter: ({ data }) => data?.[index],
    cellRenderer: valueCell,
  };
}

function read(offset: number, unasked = false): Promise<void> {
  wanted = { offset: Math.max(offset, 0), unasked };
  return readWanted();
}

const readWanted = coalesced(async () => {
  const { offset, unasked } = wanted;
  page.clearError();
  if (!unasked) range.textContent = 'Reading…';
  try {
    const { columns, rows, more, total, ...answer } = await page.call('page', { offset, limit: PAGE_ROWS, unasked });
    const span = `Rows ${(offset + 1).toLocaleString()} to ${(offset + rows.length).toLocaleString()}`;
    const outOf = total === undefined ? '' : ` of ${total.toLocaleString()}`;
    shown = { offset, more, range: rows.length > 0 ? span + outOf : 'No rows' };
    origin.textContent = answer.origin + (answer.isFinal ? '' : `, read at ${new Date().toLocaleTimeString()}`);
    actions.replaceChildren(...(answer.actions ?? []).map((label) => button(label, () => page.call('act', label))));
    refresh.hidden = answer.isFinal === true;
    grid.updateGridOptions({ columnDefs: columns.map((it, index) => column(it, index, rows)), rowData: rows });
  } finally {
    range.textContent = shown.range;
    previous.disabled = shown.offset === 0;
    next.disabled = !shown.more;
  }
});

previous.disabled = next.disabled = true;
page.on('changed', () => read(0));
page.on('outdated', () => read(wanted.offset, true));
void read(0);
