import type { ReplicationForm } from '../../../server/src/protocol/grid-replications';
import type { MergeStatistic, ReplicationResults } from '../../../server/src/protocol/replications';
import { barChart } from '../shared/bar-chart';
import { element } from '../shared/dom';

export type Statuses = ReplicationResults['replicationStatus'];
type Merge = MergeStatistic & { name: string };

const CHARTED_MERGES = 60;
const COUNTS = ['read', 'inserted', 'updated', 'deleted', 'rejected'] as const;

/** Waiting records and merges of the form's table, or of all its tables. A text says why they are not known. */
export function activityOf({ replication, table }: ReplicationForm, statuses: Statuses | string): HTMLElement[] {
  if (typeof statuses === 'string') return [element('div', { className: 'muted' }, statuses)];
  const selectors = replication.tables.filter(({ name }) => name === (table ?? name)).map(({ selector }) => selector);
  const tables = statuses.tables.filter(({ name }) => selectors.includes(name));
  const active = tables.filter(({ state }) => state === 'active');
  const waiting = active.reduce((sum, it) => sum + it.waiting, 0);
  const merges = tables
    .flatMap(({ name, merges }) => merges.map((merge) => ({ ...merge, name })))
    .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .slice(-CHARTED_MERGES);
  const backup = table === undefined ? undefined : tables[0]?.backups[0];
  return [
    figure('Waiting records', 'waiting', active.length > 0 ? waiting.toLocaleString('en') : '–'),
    figure('Records read by each merge', 'grow', chartOf(merges)),
    ...(backup === undefined ? [] : [figure('Newest backup', 'backup', backup)]),
  ];
}

function figure(title: string, className: string, content: Node | string): HTMLElement {
  return element('section', { className }, element('h2', {}, title), element('div', {}, content));
}

function chartOf(merges: Merge[]): HTMLElement {
  const [first, last] = [merges[0], merges.at(-1)];
  if (!first || !last) return element('span', { className: 'muted' }, 'No merges yet');
  const bars = merges.map((merge) => ({ value: merge.read, label: labelOf(merge) }));
  return barChart({ label: 'Records read by each merge', bars, from: timeOf(first), to: timeOf(last) });
}

function labelOf(merge: Merge): string {
  const counts = COUNTS.map((count) => `${merge[count].toLocaleString('en')} ${count}`).join(', ');
  return `${merge.name}, ${new Date(merge.at).toLocaleString()}: ${counts} in ${merge.seconds.toFixed(2)} s`;
}

function timeOf({ at }: Merge): string {
  const time = new Date(at);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(undefined, isToday ? { timeStyle: 'short' } : { dateStyle: 'short' });
}
