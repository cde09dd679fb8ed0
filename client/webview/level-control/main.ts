import { Failure } from '../../../server/src/protocol/failure';
import { element, iconButton, notice, primaryButton } from '../shared/dom';
import { coalesced, Page } from '../shared/page';
import { auditGrid } from './audit-grid';
import { SettingsForm } from './settings-form';
import './style.css';

const page = new Page<'level-control'>();
let applying = false;

const form = new SettingsForm(enableApply);
const origin = element('span', { className: 'grow' });
const refresh = iconButton('refresh', 'Refresh', () => readAll());
const notices = element('div');
const reason = element('vscode-textfield', { label: 'Reason', placeholder: 'Reason for the audit log (optional)' });
const apply = Object.assign(primaryButton('Apply', applyChanges), { disabled: true });
const status = element('span', { className: 'muted', role: 'status' });
const log = element('div', { className: 'grid' });
document.body.append(
  element('div', { className: 'toolbar' }, origin, refresh),
  notices,
  form.root,
  element('div', { className: 'toolbar' }, reason, apply),
  element('div', { className: 'toolbar' }, element('h2', { className: 'grow' }, 'Audit Log'), status),
  log,
);
const grid = auditGrid(log);

function enableApply(): void {
  apply.disabled = applying || Object.keys(form.changes).length === 0;
}

async function applyChanges(): Promise<void> {
  page.clearError();
  const settings = form.changes;
  const { sampleProbability = 0 } = settings;
  if (!(sampleProbability >= 0 && sampleProbability <= 1)) {
    throw new Failure('The sample probability must be a number from 0 to 1, such as 0.01.');
  }
  applying = apply.disabled = true;
  try {
    if (!(await page.call('apply', { settings, reason: reason.value.trim() || undefined }))) return;
    reason.value = '';
    await readAll();
  } finally {
    applying = false;
    enableApply();
  }
}

const readSettings = coalesced(async () => form.showSettings(await page.call('settings', null)));

const readAudit = coalesced(async () => {
  status.textContent = 'Reading…';
  const report = await page.call('audit', null).finally(() => (status.textContent = ''));
  origin.textContent = `Environment ${report.environment}, target ${report.target}`;
  status.textContent = report.entries.length > 0 ? 'Newest first' : 'No changes yet';
  const refusal = 'Only members of the role tidemark_admin may change levels or locks in this target.';
  notices.replaceChildren(...(report.mayChange ? [] : [notice('info', refusal)]));
  form.showTarget(report);
  grid.setGridOption('rowData', report.entries);
});

async function readAll(): Promise<void> {
  page.clearError();
  await Promise.all([readSettings(), readAudit()]);
}

page.on('settingsChanged', readSettings);
page.on('changed', readAll);
void readAll();
