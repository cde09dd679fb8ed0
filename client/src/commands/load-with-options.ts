import * as vscode from 'vscode';
import type { RunReport } from '../../../server/src/protocol/runs';
import { chooseCatalog } from '../catalogs/choose-catalog';
import { DEFAULT_ENVIRONMENT } from '../catalogs/environments';
import { answered, ask } from '../common/ask';
import { objectsOf, type Subject } from '../common/subject';
import { counted, listed } from '../common/wording';
import { requireTrust } from '../engine/trust';
import type { Services } from '../jobs/services';
import { load, type LoadOptions } from './load';

type Option = 'dryRun' | 'full' | 'allowDeletes' | 'range' | 'group' | 'parameters';

const PAIR = /^\$?([\p{L}\p{N}_]+)\s*=\s*(.*)$/u;
const CHOICES: (vscode.QuickPickItem & { option: Option })[] = [
  { option: 'dryRun', label: 'Dry run', detail: 'Show what would change; change nothing.' },
  { option: 'full', label: 'Full load', detail: 'Read everything; delete rows that are gone.' },
  {
    option: 'allowDeletes',
    label: 'Allow deletes',
    detail: 'Go ahead even if that empties a table or passes its maxDeletePercent.',
  },
  {
    option: 'range',
    label: 'Backfill a range',
    detail: 'Load the rows between two values of the watermark; delete nothing.',
  },
  { option: 'group', label: 'One load group', detail: 'Load only the objects of a loadGroup.' },
  { option: 'parameters', label: 'Parameters', detail: 'Give values for this load alone.' },
];

export async function loadWithOptions(services: Services, subject: Subject): Promise<RunReport> {
  requireTrust();
  const { folder } = await chooseCatalog(services.server, subject.folder);
  const names = objectsOf(subject).map(({ object }) => object);
  const what = names.length > 1 ? [counted(names.length, 'object')] : names;
  const environment = services.environments.chosen(folder) ?? DEFAULT_ENVIRONMENT;
  const title = ['Load', ...what, `in environment ${environment}`].join(' ');
  const picked = await answered(vscode.window.showQuickPick(CHOICES, { title, canPickMany: true }));
  const options: LoadOptions = {};
  for (const { option } of picked) {
    if (option === 'group') options.group = await askForGroup(title);
    else if (option === 'range') Object.assign(options, await askForRange(title));
    else if (option === 'parameters') options.parameters = await askForValues(title);
    else options[option] = true;
  }
  if (options.allowDeletes && !options.dryRun && names.length > 1) {
    const detail = [...listed(names, 'object'), '', `Environment ${environment}.`].join('\n');
    const question = `Let ${counted(names.length, 'table')} lose any number of rows?`;
    await answered(vscode.window.showWarningMessage(question, { modal: true, detail }, 'Allow Deletes'));
  }
  return load(services, { ...subject, folder }, options);
}

async function askForRange(title: string): Promise<Pick<LoadOptions, 'from' | 'to'>> {
  const from = await ask(title, {
    key: 'from',
    label: 'From',
    prompt: 'The first watermark value to load. Leave it empty for no lower end.',
  });
  const problem = (text: string): string | undefined =>
    from.trim() || text.trim() ? undefined : 'Give at least one end of the range.';
  const to = await ask(title, {
    key: 'to',
    label: 'To',
    prompt: 'The value to stop before. Leave it empty for no upper end.',
    problem,
  });
  return { from: from.trim() || undefined, to: to.trim() || undefined };
}

function askForGroup(title: string): Promise<string> {
  const problem = (text: string): string | undefined => (text.trim() ? undefined : 'Give its number or name.');
  return ask(title, { key: 'group', label: 'Load Group', prompt: 'The loadGroup of the objects to load.', problem });
}

async function askForValues(title: string): Promise<Record<string, string>> {
  const values = new Map<string, string>();
  const problem = (text: string): string | undefined =>
    text.trim() === '' || PAIR.test(text.trim()) ? undefined : 'Write it as name=value.';
  for (;;) {
    const given = values.size > 0 ? `Given so far: ${[...values.keys()].join(', ')}. ` : '';
    const prompt = `${given}Write name=value, without quotes. Leave it empty to start the load.`;
    const [, name, value] = PAIR.exec(await ask(title, { key: 'pair', label: 'Parameter', prompt, problem })) ?? [];
    if (name === undefined || value === undefined) return Object.fromEntries(values);
    values.set(name, value);
  }
}
