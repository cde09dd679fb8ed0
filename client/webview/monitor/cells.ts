import type { ColDef, ICellRendererParams } from 'ag-grid-community';
import type { MonitoredObject } from '../../../server/src/protocol/webviews';
import { element, icon } from '../shared/dom';

type Status = MonitoredObject['status'];

const STATUS_ICONS: Record<Status, string> = {
  succeeded: 'pass',
  failed: 'error',
  skipped: 'debug-step-over',
  aborted: 'circle-slash',
  'rolled back': 'discard',
  'done earlier': 'pass',
  waiting: 'circle-large',
  running: 'play-circle',
  reading: 'play-circle',
  merging: 'play-circle',
  comparing: 'play-circle',
};

export function statusColumn<Row extends { status: Status }>(): ColDef<Row> {
  return {
    headerName: 'Status',
    width: 120,
    valueGetter: ({ data }) => data?.status,
    cellRenderer: ({ data }: ICellRendererParams<Row>) =>
      element('span', {}, data && icon(STATUS_ICONS[data.status]), data?.status),
  };
}

export function duration(seconds: number | null | undefined): string {
  if (seconds === null || seconds === undefined) return '';
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
