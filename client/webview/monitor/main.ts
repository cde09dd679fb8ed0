import { messageOf } from '../../../server/src/protocol/failure';
import { element, iconButton, notice } from '../shared/dom';
import { coalesced, Page } from '../shared/page';
import { RunDetails } from './run-details';
import { runsGrid } from './runs-grid';
import './style.css';

const page = new Page<'monitor'>();
let newestId: string | undefined;

const origin = element('span', { className: 'grow' }, 'Reading…');
const refresh = iconButton('refresh', 'Refresh', () => read());
const notices = element('div', { role: 'status' });
const list = element('div', { className: 'grid runs' });
const details = new RunDetails(page);
document.body.append(element('div', { className: 'toolbar' }, origin, refresh), notices, list, details.root);
const grid = runsGrid(list, showSelected);

function showSelected(): void {
  details.show(grid.getSelectedRows()[0]);
}

async function showRuns(): Promise<void> {
  const answer = await page.call('runs', null);
  const { runs } = answer;
  origin.textContent = answer.origin;
  notices.replaceChildren(...(runs.length > 0 ? [] : [notice('info', 'No runs yet. Each shows here as it starts.')]));
  const chosenId = grid.getSelectedRows()[0]?.runId;
  grid.setGridOption('rowData', runs);
  // The details follow the newest run that is no step, until the user turns to another.
  const kept = chosenId === undefined || chosenId === newestId ? undefined : grid.getRowNode(chosenId);
  newestId = (runs.find(({ parentRunId }) => !parentRunId) ?? runs[0])?.runId;
  (kept ?? grid.getRowNode(newestId ?? ''))?.setSelected(true);
  showSelected();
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
