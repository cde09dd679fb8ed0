import type { Profile } from '../../../server/src/protocol/levels';
import { counted } from '../../src/common/wording';
import { button, element, iconButton, notice } from '../shared/dom';
import { Page } from '../shared/page';
import { fieldCard } from './field-card';
import { summary } from './summary';
import './style.css';

const page = new Page<'profile'>();
let shown: Profile | null = null;
let reading = false;

const origin = element('span', { className: 'grow' });
const status = element('span', { className: 'muted', role: 'status' });
const exact = button('Take Exact Profile', () => read(true));
const refresh = iconButton('refresh', 'Refresh', () => read(false));
const notices = element('div');
const fields = element('div', { className: 'fields', tabIndex: 0, role: 'group', ariaLabel: 'Fields' });
document.body.append(element('div', { className: 'toolbar' }, origin, status, exact, refresh), notices, fields);

function noticesFor(profile: Profile | null): HTMLElement[] {
  if (!profile) return [notice('info', 'There is no profile yet. A load of a managed or registered object takes one.')];
  if (profile.exact) return [];
  return [notice('info', `These figures are estimates, from a sample of ${counted(profile.sampledRows, 'row')}.`)];
}

async function read(everyRow: boolean): Promise<void> {
  if (reading) return;
  reading = exact.disabled = true;
  page.clearError();
  status.textContent = 'Reading…';
  try {
    const { environment, target, profile } = await page.call('profile', { exact: everyRow });
    shown = profile;
    origin.textContent = `Environment ${environment}, target ${target}`;
    notices.replaceChildren(...noticesFor(profile));
    fields.replaceChildren(...(profile?.fields.map((field) => fieldCard(profile, field)) ?? []));
  } finally {
    reading = exact.disabled = false;
    status.textContent = shown && summary(shown);
  }
}

page.on('changed', () => read(false));
void read(false);
