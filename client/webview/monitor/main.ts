import { messageOf } from '../../../server/src/protocol/failure';
import type { MonitoredRun, MonitorFilter } from '../../../server/src/protocol/webviews';
import { element, iconButton, notice } from '../shared/dom';
import { coalesced, Page } from '../shared/page';
import { filterControls } from './filters';
import { RunDetails } from './run-details';
import { runsGrid } from './runs-grid';
import './style.css';

const PAGE_RUNS = 100;

const page = new Page<'monitor'>();
let wanted: MonitorFilter & { offset: number } = { offset: 0 };
let lastOffset = 0;
let newestId: string | undefined;
let selection: { origin: string; runId?: string; byUser: boolean } = { origin: '', byUser: false };

const origin = element('span', { className: 'grow' }, 'Reading…');
const refresh = iconButton('refresh', 'Refresh', () => read());
const range = element('span', { className: 'grow muted range', role: 'status' });
const newest = iconButton('arrow-left', 'Newest Runs', () => turnTo({ offset: 0 }));
const previous = iconButton('chevron-left', 'Previous Page', () => turnTo({ offset: wanted.offset - PAGE_RUNS }));
const next = iconButton('chevron-right', 'Next Page', () => turnTo({ offset: wanted.offset + PAGE_RUNS }));
const oldest = iconButton('arrow-right', 'Oldest Runs', () => turnTo({ offset: lastOffset }));
const filters = filterControls((change) => turnTo({ ...change, offset: 0 }));
const notices = element('div', { role: 'status' });
const list = element('div', { className: 'grid runs' });
const details = new RunDetails(page);
document.body.append(
  element('div', { className: 'toolbar' }, origin, refresh),
  element('div', { className: 'toolbar filters' }, ...filters, range, newest, previous, next, oldest),
  notices,
  list,
  details.root,
);
const grid = runsGrid(list, (runId) => select(runId, true));

function select(runId: string | undefined, byUser: boolean): void {
  selection = { ...selection, runId, byUser };
  const row = grid.getRowNode(runId ?? '');
  row?.setSelected(true);
  details.show(row?.data);
}

/** Abort acts on the selected run, so the newest takes over only from one that has ended and that the user did not choose. */
function follow(runs: MonitoredRun[]): void {
  const { runId, byUser } = selection;
  const restart = runId && runs.find(({ restartOf }) => restartOf === runId);
  const latest = runs.find(({ parentRunId }) => !parentRunId) ?? runs[0];
  const hasNews = latest?.runId !== newestId;
  newestId = latest?.runId;
  const stays = byUser || runs.some((run) => run.runId === runId && (run.status === 'running' || !hasNews));
  if (restart && hasNews && restart === latest) select(restart.runId, byUser);
  else select(stays ? runId : newestId, byUser);
}

function turnTo(change: Partial<typeof wanted>): void {
  const turned = { ...wanted, ...change };
  turned.offset = Math.min(Math.max(turned.offset, 0), lastOffset);
  if (JSON.stringify(turned) === JSON.stringify(wanted)) return;
  wanted = turned;
  selection = { origin: selection.origin, byUser: false };
  range.textContent = 'Reading…';
  void read();
}

function noticesFor(total: number, partial: boolean): HTMLElement[] {
  const { status, kind, search, since } = wanted;
  const none = (status ?? kind ?? search ?? since) ? 'No run matches.' : 'No runs yet. Each shows here as it starts.';
  if (partial) return [notice('info', 'The embedded target is in use, so only its latest runs are listed for now.')];
  return total > 0 ? [] : [notice('info', none)];
}

async function showRuns(): Promise<void> {
  const asked = wanted;
  const { runs, total, partial, ...answer } = await page.call('runs', { ...asked, limit: PAGE_RUNS });
  if (asked !== wanted) return;
  const { offset } = asked;
  lastOffset = Math.floor(Math.max(total - 1, 0) / PAGE_RUNS) * PAGE_RUNS;
  if (offset > lastOffset) return turnTo({ offset: lastOffset });
  const [from, to, all] = [offset + 1, offset + runs.length, total].map((count) => count.toLocaleString('en'));
  range.textContent = total > 0 ? `Runs ${from} to ${to} of ${all}` : '';
  newest.disabled = previous.disabled = offset === 0;
  oldest.disabled = next.disabled = offset === lastOffset;
  origin.textContent = answer.origin;
  notices.replaceChildren(...noticesFor(total, partial));
  grid.setGridOption('rowData', runs);
  if (answer.origin !== selection.origin) selection = { origin: answer.origin, byUser: false };
  follow(runs);
}

/** Starts and ends come with a reading. This only moves the figures of what is listed as running. */
async function showProgress(): Promise<void> {
  const running = await page.call('running', null);
  const update = running.filter(({ runId }) => grid.getRowNode(runId)?.data?.status === 'running');
  if (update.length === 0) return;
  grid.applyTransaction({ update });
  select(selection.runId, selection.byUser);
}

/** A failed reading has a notice of its own, which the next good one takes away. */
const read = coalesced(() =>
  showRuns().catch((error: unknown) => {
    origin.textContent = 'Not up to date';
    range.textContent = '';
    notices.replaceChildren(notice('error', messageOf(error)));
  }),
);

newest.disabled = previous.disabled = next.disabled = oldest.disabled = true;
page.on('changed', read);
page.on('progressed', showProgress);
void read();
