import type { ColDef, ICellRendererParams } from 'ag-grid-community';
import type { State } from '../../../server/src/protocol/operations';
import type { RecentRun } from '../../../server/src/protocol/overview';
import type { OverviewRow } from '../../../server/src/protocol/overview-page';
import { element, icon } from '../shared/dom';
import { titled } from '../shared/grid';
import { fromNow, fullTime, spellSeconds } from './times';

export const STATE_ICONS: Record<State, string> = {
  failed: 'error',
  stale: 'history',
  never: 'circle-large',
  ok: 'pass',
};

const KINDS = { object: '', replication: 'replicated', batch: 'batch', log: 'log' };
const compact = new Intl.NumberFormat('en', { notation: 'compact' });

function drawn(draw: (row: OverviewRow) => HTMLElement): Pick<ColDef<OverviewRow>, 'cellRenderer'> {
  return { cellRenderer: ({ data }: ICellRendererParams<OverviewRow>) => (data ? draw(data) : element('span')) };
}

/** A bar for each run, the latest last. One that failed is drawn as a cross, so that colour is not all that tells. */
function chart(headerName: string, measure: 'read' | 'seconds', spell: (value: number) => string): ColDef<OverviewRow> {
  const bar = (run: RecentRun, most: number): HTMLElement => {
    const title = `${fullTime(run.at)}: ${run.failed ? 'failed' : spell(run[measure])}`;
    const made = element('span', { className: run.failed ? 'failed' : 'bar', title }, run.failed && '×');
    if (!run.failed) made.style.height = `${Math.max(1, Math.round((16 * run[measure]) / most))}px`;
    return made;
  };
  return {
    headerName,
    width: 132,
    headerClass: 'ag-right-aligned-header',
    valueGetter: ({ data }) => data?.recent.findLast(({ failed }) => !failed)?.[measure],
    getQuickFilterText: () => '',
    ...drawn(({ recent }) => {
      const values = recent.filter(({ failed }) => !failed).map((run) => run[measure]);
      const [most, last] = [Math.max(...values, Number.MIN_VALUE), values.at(-1)];
      const ariaLabel = recent.map((run) => (run.failed ? 'failed' : spell(run[measure]))).join(', ');
      const bars = element('span', { className: 'bars', role: 'img', ariaLabel }, ...recent.map((it) => bar(it, most)));
      return element('span', { className: 'chart' }, bars, last !== undefined && spell(last));
    }),
  };
}

export const COLUMNS: ColDef<OverviewRow>[] = [
  {
    headerName: 'State',
    width: 80,
    field: 'state',
    ...drawn(({ state, hasWarning }) =>
      element('span', {}, icon(state === 'ok' && hasWarning ? 'warning' : STATE_ICONS[state]), state),
    ),
  },
  {
    headerName: 'Name',
    flex: 2,
    minWidth: 160,
    field: 'name',
    ...drawn(({ name, kind, isRunning }) => {
      const tags = [KINDS[kind], isRunning && 'running'].filter(Boolean).join(', ');
      return element('span', { title: name }, name, tags !== '' && element('span', { className: 'muted tag' }, tags));
    }),
  },
  {
    headerName: 'Last success',
    width: 116,
    field: 'lastSuccess',
    getQuickFilterText: () => '',
    ...drawn(({ lastSuccess: at }) => element('span', { title: at ? fullTime(at) : '' }, at ? fromNow(at) : '')),
  },
  {
    headerName: 'Rows',
    width: 92,
    type: 'rightAligned',
    field: 'rows',
    valueFormatter: ({ data }) => data?.rows?.toLocaleString('en') ?? '',
  },
  chart('Rows read', 'read', (rows) => compact.format(rows)),
  chart('Duration', 'seconds', spellSeconds),
  {
    headerName: 'Why',
    colId: 'why',
    flex: 3,
    minWidth: 130,
    valueGetter: ({ data }) => data?.notes.join(' '),
    cellRenderer: titled,
  },
];
