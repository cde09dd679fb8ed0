import type { FormSetting, ReplicationForm } from '../../../server/src/protocol/grid-replications';
import { messageOf } from '../../../server/src/protocol/failure';
import { button, element, iconButton, notice, primaryButton } from '../shared/dom';
import { coalesced, Page } from '../shared/page';
import { formNotices } from '../shared/settings';
import { activityOf, type Statuses } from './activity';
import { SettingsForm } from './settings-form';
import './style.css';

const page = new Page<'replication-settings'>();
let shown: ReplicationForm | null = null;
let statuses: Statuses | string = 'Counting waiting records…';

const form = new SettingsForm(change);
const places = element('nav', { ariaLabel: 'Settings of' });
const origin = element('span', { className: 'grow muted' });
const notices = element('div');
const pending = element('div', { role: 'status' });
const activity = element('div', { className: 'activity' });
const main = element('main', {}, notices, activity, form.root);
document.body.append(
  element(
    'div',
    { className: 'toolbar' },
    primaryButton('Merge', () => page.call('command', 'merge')),
    button('Add Tables', () => page.call('command', 'addStagingTables')),
    origin,
    iconButton('go-to-file', 'Reveal in File', () => page.call('command', 'revealInFile')),
    iconButton('refresh', 'Refresh', () => page.call('command', 'refreshReplications')),
  ),
  pending,
  element('div', { className: 'panes' }, places, main),
);

async function change({ name, path, inherited }: FormSetting, value?: string | string[]): Promise<void> {
  page.clearError();
  const table = shown?.replication.tables.find((it) => it.name === shown?.table);
  const switchesOff = name === 'enabled' && /^(false|no|off)$/i.test(String(value ?? inherited?.values[0]));
  const deactivates = switchesOff ? (table?.selector ?? `the tables of ${shown?.replication.name}`) : undefined;
  await page.call('change', { path, value, deactivates }).finally(readForm);
}

function showPending(consequences: string[]): void {
  const settle = (how: 'apply' | 'discard') => (): Promise<void> => page.call('settle', how).finally(readForm);
  const actions = [primaryButton('Apply', settle('apply')), button('Discard', settle('discard'))];
  const text = ['Not saved yet.', ...consequences].join('\n');
  pending.replaceChildren(...(consequences.length > 0 ? [notice('info', text, ...actions)] : []));
}

function placeButton(label: string, table: string | undefined, mark: string | false): HTMLElement {
  const ariaCurrent = table === shown?.table ? 'page' : null;
  const onclick = (): Promise<void> => page.call('show', { table }).then(readForm);
  const className = table === undefined ? 'place' : 'place table';
  const name = element('span', { className: 'grow' }, label);
  return element(
    'button',
    { className, title: label, ariaCurrent, onclick },
    name,
    mark &&
      element('span', {
        className: `codicon codicon-${mark}`,
        title: mark === 'circle-slash' ? 'Deactivated' : 'Has problems',
      }),
  );
}

function showPlaces({ replication: { name, tables } }: ReplicationForm): void {
  const focused = [...places.children].findIndex((child) => child === document.activeElement);
  const buttons = [
    placeButton(name, undefined, false),
    ...tables.map((it) => placeButton(it.name, it.name, it.problems[0]?.severity ?? (!it.enabled && 'circle-slash'))),
  ];
  places.replaceChildren(...buttons);
  buttons[focused]?.focus();
}

function showActivity(): void {
  origin.textContent =
    typeof statuses === 'string' ? '' : `Environment ${statuses.environment}, target ${statuses.target}`;
  activity.replaceChildren(...(shown ? activityOf(shown, statuses) : []));
}

const readForm = coalesced(async () => {
  const [latest, consequences] = await Promise.all([page.call('form', null), page.call('pending', null)]);
  showPending(consequences);
  if (latest?.table !== shown?.table) main.scrollTop = 0;
  shown = latest;
  notices.replaceChildren(...formNotices(shown, 'replication'));
  form.show(shown);
  if (shown) showPlaces(shown);
  else places.replaceChildren();
  showActivity();
});

const readStatus = coalesced(async () => {
  const answer = await page
    .call('status', null)
    .catch((error) => `Waiting records could not be counted: ${messageOf(error)}`);
  statuses = answer ?? 'Waiting records and merges are read from the target, and nothing connects in Restricted Mode.';
  showActivity();
});

page.on('changed', readForm);
page.on('statusChanged', readStatus);
void readForm();
void readStatus();
