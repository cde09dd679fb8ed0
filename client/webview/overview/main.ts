import { messageOf } from '../../../server/src/protocol/failure';
import type { State } from '../../../server/src/protocol/operations';
import type { Overview, OverviewAction, OverviewCard, OverviewRow } from '../../../server/src/protocol/overview-page';
import { textBox } from '../shared/controls';
import { button, element, icon, iconButton, notice, primaryButton, withCode } from '../shared/dom';
import { themedGrid } from '../shared/grid';
import { coalesced, Page } from '../shared/page';
import { COLUMNS, STATE_ICONS } from './columns';
import { fromNow, fullTime } from './times';
import './style.css';

const TONE_ICONS = { error: 'error', warning: 'warning', ok: 'pass', none: 'circle-large' };
const CARD_ITEMS = 3;
/** A narrower page gives the reason only for the selected row. */
const WIDTH_FOR_WHY = 920;
const TICK_MS = 30_000;

const page = new Page<'overview'>();
let shown: Overview | undefined;
let selected: string | undefined;
let only: State | undefined;
let again = true;

const verdict = element('h1', { role: 'status' }, 'Reading…');
const origin = element('div', { className: 'muted grow origin' });
const age = element('span', { className: 'muted age' });
const notices = element('div', { role: 'status' });
const cards = element('div', { className: 'cards' });
const states = element('div', { className: 'states grow', role: 'group', ariaLabel: 'Show only' });
const search = textBox('Filter', '', 'Filter by name or message', () => undefined);
const list = element('div', { className: 'grid' });
const details = element('section', { className: 'details', ariaLabel: 'Selected item' });
const refresh = iconButton('refresh', 'Refresh', () => {
  again = true;
  return read();
});
const header = element('header', {}, verdict, origin, age, refresh);
document.body.append(header, notices, cards, element('div', { className: 'toolbar' }, states, search), list, details);

const grid = themedGrid<OverviewRow>(list, {
  columnDefs: COLUMNS,
  getRowId: ({ data }) => data.key,
  rowSelection: { mode: 'singleRow', checkboxes: false },
  onGridSizeChanged: ({ api, clientWidth }) => api.setColumnsVisible(['why'], clientWidth >= WIDTH_FOR_WHY),
  onCellFocused: ({ api, rowIndex }) => rowIndex !== null && select(api.getDisplayedRowAtIndex(rowIndex)?.id),
});
search.addEventListener('input', () => drawRows());

/** Leaves a part alone unless it has changed, and keeps the focus on the button that had it. */
function redraw(parent: HTMLElement, children: HTMLElement[]): void {
  const [before, after] = [[...parent.children], children].map((all) => all.map((it) => it.textContent).join('\n'));
  if (before === after) return;
  const buttons = (): HTMLElement[] => [...parent.querySelectorAll<HTMLElement>('button, vscode-button')];
  const focused = buttons().findIndex((it) => it === document.activeElement);
  parent.replaceChildren(...children);
  buttons()[focused]?.focus();
}

function act({ id }: OverviewAction): () => Promise<void> {
  return () => page.call('act', { id });
}

function select(key: string | undefined): void {
  const node = grid.getRowNode(key ?? '');
  const row = node?.data;
  selected = key;
  node?.setSelected(true);
  details.hidden = !row;
  if (!row) return;
  const buttons = row.actions.map((it, at) => (at === 0 ? primaryButton : button)(it.label, act(it)));
  redraw(details, [
    element('div', { className: 'toolbar' }, element('strong', { className: 'grow' }, row.name), ...buttons),
    element('div', { className: 'messages' }, ...row.notes.map((note) => element('p', {}, ...withCode(note)))),
  ]);
}

function turnTo(key: string): void {
  only = undefined;
  search.value = '';
  drawRows();
  const index = grid.getRowNode(key)?.rowIndex;
  if (index === null || index === undefined) return;
  grid.ensureIndexVisible(index);
  grid.setFocusedCell(index, 'name');
  select(key);
}

function card({ title, tone, items, empty, action }: OverviewCard): HTMLElement {
  const lines = items.slice(0, CARD_ITEMS).map(({ text, at, row }) => {
    const words = at === undefined ? text : `${text}, ${fromNow(at)}`;
    const properties = { className: 'item', title: at === undefined ? text : fullTime(at) };
    if (row === undefined) return element('div', properties, words);
    return element('button', { ...properties, onclick: () => turnTo(row) }, words);
  });
  const rest = items.length - CARD_ITEMS;
  return element(
    'section',
    { className: `card ${tone}`, ariaLabel: title },
    element('h2', {}, tone !== 'none' && icon(TONE_ICONS[tone]), title),
    ...lines,
    (rest > 0 || !lines[0]) && element('div', { className: 'muted' }, rest > 0 ? `and ${rest} more` : empty),
    action && button(action.label, act(action)),
  );
}

const filters = (Object.keys(STATE_ICONS) as State[]).map((state) => {
  const count = element('strong');
  const onclick = (): void => {
    only = only === state ? undefined : state;
    drawRows();
  };
  const toggle = element('button', { onclick }, icon(STATE_ICONS[state]), count, ` ${state}`);
  states.append(toggle);
  return { state, count, toggle };
});

function drawRows(): void {
  for (const { state, count, toggle } of filters) {
    count.textContent = shown?.counts[state].toLocaleString('en') ?? '';
    toggle.ariaPressed = String(only === state);
  }
  const rowData = shown?.rows.filter(({ state }) => (only ?? state) === state) ?? [];
  grid.updateGridOptions({ rowData, quickFilterText: search.value });
  select(grid.getRowNode(selected ?? '')?.displayed ? selected : grid.getDisplayedRowAtIndex(0)?.id);
}

function drawTimes(): void {
  if (!shown) return;
  age.textContent = `As of ${new Date(shown.readAt).toLocaleTimeString()}, ${fromNow(shown.readAt)}`;
  redraw(cards, shown.cards.map(card));
  grid.refreshCells({ force: true });
}

async function showOverview(): Promise<void> {
  const request = { again };
  again = false;
  const answer = await page.call('overview', request);
  shown = answer;
  verdict.replaceChildren(icon(TONE_ICONS[answer.verdict.tone]), answer.verdict.text);
  origin.textContent = origin.title = answer.origin;
  const hint = 'The catalog has no enabled object, replicated table or batch. Add a source to begin.';
  notices.replaceChildren(...(answer.rows.length > 0 ? [] : [notice('info', hint)]));
  drawRows();
  drawTimes();
  if (answer.show !== undefined) turnTo(answer.show);
}

/** What was read before may be of another environment, so a failed reading takes it away. */
const read = coalesced(() =>
  showOverview().catch((error: unknown) => {
    shown = undefined;
    verdict.replaceChildren(icon('question'), 'The state is unknown');
    for (const part of [origin, age, cards]) part.replaceChildren();
    notices.replaceChildren(notice('error', messageOf(error)));
    drawRows();
  }),
);

page.on('changed', read);
setInterval(drawTimes, TICK_MS);
void read();
