import type { RunReport } from '../../../server/src/protocol/runs';
import type { MonitorFilter } from '../../../server/src/protocol/webviews';
import { RUN_TITLES } from '../../src/engine/report-text';
import { dropDown, textBox } from '../shared/controls';

const TYPING_MS = 500;
const STATUSES: RunReport['status'][] = ['running', 'succeeded', 'failed', 'aborted'];
const KINDS = Object.keys(RUN_TITLES) as RunReport['kind'][];
const PERIODS: Record<string, string> = {
  '1h': 'Last hour',
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
  '30d': 'Last 30 days',
};

export function filterControls(onChange: (change: MonitorFilter) => void): HTMLElement[] {
  const search = (): void => onChange({ search: name.value.trim() || undefined });
  const name = textBox('Name', '', 'Object, batch or workspace', search);
  let timer: number | undefined;
  name.addEventListener('input', () => {
    window.clearTimeout(timer);
    timer = window.setTimeout(search, TYPING_MS);
  });
  return [
    name,
    choice('Status', STATUSES, String, (status) => onChange({ status })),
    choice(
      'Kind',
      KINDS,
      (kind) => RUN_TITLES[kind],
      (kind) => onChange({ kind }),
    ),
    choice(
      'Time',
      Object.keys(PERIODS),
      (since) => PERIODS[since] ?? since,
      (since) => onChange({ since }),
    ),
  ];
}

function choice<T>(
  label: string,
  values: T[],
  textOf: (value: T) => string,
  onValue: (value?: T) => void,
): HTMLElement {
  const any = `Any ${label.toLowerCase()}`;
  return dropDown(label, any, [any, ...values.map(textOf)], (text) =>
    onValue(values.find((it) => textOf(it) === text)),
  );
}
