import type { RunReport } from '../../../server/src/protocol/runs';
import type { PopulateAction, WorkspaceForm, Written } from '../../../server/src/protocol/workspace-form';
import { button, element } from '../shared/dom';
import { coalesced, Page } from '../shared/page';
import { formNotices, settingsSection } from '../shared/settings';
import type { Sources } from './rows-editor';
import { SettingField } from './setting-field';
import './style.css';
import { tableList } from './table-list';

const SECTIONS = {
  Workspace: ['purpose', 'connection', 'template', 'readFrom', 'writeMode', 'schemas'],
  Filters: ['subset', 'scope', 'unfiltered', 'globalFilter', 'tableFilters', 'whole', 'parameters'],
  Masks: ['masks'],
  Tuning: ['fetchSize', 'batchCommitSize', 'rejectionThreshold', 'hints', 'prescripts'],
};

const page = new Page<'populate-workspace'>();
const fields = new Map<string, SettingField>();
let shown: WorkspaceForm | null = null;
let counted: RunReport | null = null;
/** The last change on its way to the file. Each waits for the one before, and so does a button. */
let saving: Promise<unknown> = Promise.resolve();

const notices = element('div');
const settings = element('div');
const tables = element('div', { className: 'tables' });
const tablesHeading = element('h2', { className: 'grow' }, 'Tables');
const body = element(
  'div',
  {},
  settings,
  element(
    'section',
    { className: 'form-section' },
    element('div', { className: 'heading' }, tablesHeading, task('Count Rows', count)),
    tables,
  ),
);
document.body.append(
  element(
    'div',
    { className: 'toolbar' },
    Object.assign(action('Populate', 'populate'), { secondary: false }),
    action('Create Structure', 'createStructure'),
    action('Create Batch', 'createBatch'),
    action('Create and Execute Batch', 'executeBatch'),
    action('Use Template', 'useTemplate'),
  ),
  element('main', {}, notices, body),
);

function task(label: string, work: () => Promise<void>): HTMLElementTagNameMap['vscode-button'] {
  const made = button(label, async () => {
    page.clearError();
    made.disabled = true;
    await saving.then(work).finally(() => (made.disabled = false));
  });
  return made;
}

function action(label: string, name: PopulateAction): HTMLElementTagNameMap['vscode-button'] {
  return task(label, () => page.call('act', name));
}

async function count(): Promise<void> {
  await readForm();
  counted = await page.call('count', null);
  showTables();
  if (counted?.error) throw new Error(counted.error);
}

async function change(name: string, value: Written | undefined): Promise<void> {
  page.clearError();
  const saved = saving.then(() => page.call('change', { name, value }));
  saving = saved.catch(() => undefined);
  await saved.finally(readForm);
}

function buildFields(form: WorkspaceForm): void {
  for (const setting of form.settings) fields.set(setting.name, new SettingField(setting, change));
  for (const [title, names] of Object.entries(SECTIONS)) {
    const members = names.map((name) => fields.get(name)?.root);
    settings.append(settingsSection(title, members));
  }
}

function showTables(): void {
  tables.replaceChildren(tableList(shown?.tables ?? [], counted));
}

function show(form: WorkspaceForm | null): void {
  if (JSON.stringify(form) !== JSON.stringify(shown)) counted = null;
  shown = form;
  notices.replaceChildren(...formNotices(form, 'workspace'));
  body.hidden = !form;
  if (!form) return;
  if (fields.size === 0) buildFields(form);
  const sources: Sources = {
    names: form.sources.map(({ name }) => name),
    pickObjects: (source, chosen) => page.call('pickObjects', { source, chosen }),
  };
  for (const setting of form.settings) fields.get(setting.name)?.show(setting, sources);
  showTables();
}

const readForm = coalesced(async () => {
  const last = saving;
  await last;
  const form = await page.call('form', null);
  // A change made meanwhile is not in this answer, and asks for its own.
  if (last === saving) show(form);
});

page.on('changed', readForm);
void readForm();
