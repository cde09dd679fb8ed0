import { messageOf } from '../../../server/src/protocol/failure';
import type { MonitoredRun } from '../../../server/src/protocol/webviews';
import { element, iconButton, notice } from '../shared/dom';
import { coalesced, Page } from '../shared/page';
import { RunDetails } from './run-details';
import { runsGrid } from './runs-grid';
import './style.css';

const page = new Page<'monitor'>();
let newestId: string | undefined;
let selection: { origin: string; runId?: string; byUser: boolean } = { origin: '', byUser: false };

const origin = element('span', { className: 'grow' }, 'Reading…');
const refresh = iconButton('refresh', 'Refresh', () => read());
const notices = element('div', { role: 'status' });
const list = element('div', { className: 'grid runs' });
const details = new RunDetails(page);
document.body.append(element('div', { className: 'toolbar' }, origin, refresh), notices, list, details.root);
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
  const newest = runs.find(({ parentRunId }) => !parentRunId) ?? runs[0];
  const hasNews = newest?.runId !== newestId;
  newestId = newest?.runId;
  const stays = byUser || runs.some((run) => run.runId === runId && (run.status === 'running' || !hasNews));
  if (restart && hasNews && restart === newest) select(restart.runId, byUser);
  else select(stays ? runId : newestId, byUser);
}

async function showRuns(): Promise<void> {
  const answer = await page.call('runs', null);
  const { runs } = answer;
  origin.textContent = answer.origin;
  notices.replaceChildren(...(runs.length > 0 ? [] : [notice('info', 'No runs yet. Each shows here as it starts.')]));
  grid.setGridOption('rowData', runs);
  if (answer.origin !== selection.origin) selection = { origin: answer.origin, byUser: false };
  follow(runs);
}

/** A failed reading has a notice of its own, which the next good one takes away. */
const read = coalesced(() =>
  showRuns().catch((error: unknown) => {
    origin.textContent = 'Not up to date';
    notices.replaceChildren(notice('error', messageOf(error)));
  }),
);

page.on('changed', read);
void read();
