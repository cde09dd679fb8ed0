import type { ColDef, GridApi } from 'ag-grid-community';
import type { RowCounts } from '../../../server/src/protocol/runs';
import type { MonitoredObject, MonitoredRun } from '../../../server/src/protocol/webviews';
import { button, element, icon, type Child } from '../shared/dom';
import { themedGrid, titled } from '../shared/grid';
import type { Page } from '../shared/page';
import { duration, statusColumn } from './cells';

type Row = MonitoredObject & { key: string };

const COUNTS: [keyof RowCounts, string][] = [
  ['read', 'Read'],
  ['inserted', 'Inserted'],
  ['updated', 'Updated'],
  ['deleted', 'Deleted'],
  ['rejected', 'Rejected'],
];

/** One run: its objects or steps, what went wrong, and what can be done about it. */
export class RunDetails {
  private run?: MonitoredRun;
  private shownMessages = '';
  private readonly heading = element('h2');
  private readonly runId = element('span', { className: 'grow muted code' });
  private readonly abort = button('Abort', () => this.act('abort'));
  private readonly restart = button('Restart', () => this.act('restart'));
  private readonly remedies = element('span', { className: 'remedies' });
  private readonly messages = element('div', { className: 'messages', tabIndex: 0, role: 'list' });
  private readonly objects = element('div', { className: 'grid' });
  private readonly grid: GridApi<Row>;
  readonly root = element(
    'section',
    { className: 'details', hidden: true },
    element('div', { className: 'toolbar' }, this.heading, this.runId, this.remedies, this.restart, this.abort),
    this.messages,
    this.objects,
  );

  constructor(private readonly page: Page<'monitor'>) {
    this.grid = themedGrid(this.objects, {
      getRowId: ({ data }) => data.key,
      enableCellTextSelection: true,
      columnDefs: [
        { field: 'name', headerName: 'Name', flex: 3, minWidth: 190, cellRenderer: titled },
        { field: 'table', headerName: 'Table', flex: 2, minWidth: 100, cellRenderer: titled },
        statusColumn(),
        ...COUNTS.map(countColumn),
        {
          field: 'seconds',
          headerName: 'Time',
          type: 'rightAligned',
          width: 90,
          valueFormatter: ({ data }) => duration(data?.seconds),
        },
      ],
    });
  }

  show(run: MonitoredRun | undefined): void {
    this.run = run;
    this.root.hidden = !run;
    if (!run) return;
    const { title, runId, status, restartable, objects } = run;
    this.heading.textContent = title;
    this.runId.textContent = runId;
    this.abort.hidden = status !== 'running';
    this.restart.hidden = !restartable;
    const rows = objects.map((object, at) => ({ ...object, key: `${runId}/${at}` }));
    this.grid.setGridOption('rowData', rows);
    this.grid.setColumnsVisible(
      ['table'],
      objects.some(({ table }) => table),
    );
    this.showMessages(run);
  }

  /** Unchanged ones stay in place, so that a reading does not take away text that is selected. */
  private showMessages(run: MonitoredRun): void {
    const { error, objects } = run;
    const errors = [error ?? [], objects.flatMap((it) => (it.error ? `${it.name}: ${it.error}` : []))].flat();
    const warnings = objects.flatMap(({ name, warnings }) => warnings.map((text) => `${name}: ${text}`));
    const rejects = rejectsOf(run);
    const outputs = objects.flatMap(({ name, output }) => (output ? { name, output: output.trimEnd() } : []));
    const all = JSON.stringify([run.runId, run.remedies, errors, rejects, warnings, outputs]);
    if (all === this.shownMessages) return;
    this.shownMessages = all;
    this.messages.hidden = errors.length + rejects.length + warnings.length + outputs.length === 0;
    this.remedies.replaceChildren(
      ...run.remedies.map((label) => button(label, () => this.page.call('remedy', { runId: run.runId, label }))),
    );
    this.messages.replaceChildren(
      ...errors.map((text) => message('error', text)),
      ...rejects.map(({ runId, text }) =>
        message(
          'warning',
          text,
          button('Show Rejects', () => this.page.call('rejects', { runId })),
        ),
      ),
      ...warnings.map((text) => message('warning', text)),
      ...outputs.map(({ name, output }) =>
        message('output', element('span', {}, `${name} printed:`, element('span', { className: 'output' }, output))),
      ),
    );
  }

  private async act(action: 'abort' | 'restart'): Promise<void> {
    this.page.clearError();
    if (this.run) await this.page.call(action, { runId: this.run.runId });
  }
}

/** A step's rejects are kept under its own run. */
function rejectsOf({ runId, kind, title, objects }: MonitoredRun): { runId: string; text: string }[] {
  const whole = { runId, name: title, rejected: objects.reduce((sum, { rejected }) => sum + rejected, 0) };
  return (kind === 'batch' ? objects : [whole]).flatMap(({ runId, name, rejected }) =>
    runId && rejected > 0 ? { runId, text: `${name}: ${rejected.toLocaleString('en')} rejected` } : [],
  );
}

function message(severity: 'error' | 'warning' | 'output', text: Child, action?: Child): HTMLElement {
  const words = element('span', { className: 'grow' }, text);
  return element('div', { className: 'notice', role: 'listitem' }, icon(severity), words, action);
}

function countColumn([field, headerName]: [keyof RowCounts, string]): ColDef<Row> {
  return {
    field,
    headerName,
    type: 'rightAligned',
    width: 84,
    valueFormatter: ({ data }) => data?.[field].toLocaleString('en') ?? '',
  };
}
