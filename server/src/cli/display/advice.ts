import type { AdviceResults, ListedObject, SourceError, Suggestion } from '../../protocol/advice';
import type { SettingValue } from '../../protocol/edits';
import type { Output, Outputs } from './output';
import { printTable, type Column } from './table';
import { counted, grouped, printableLine } from './text';

const COLUMNS: (Column & { of(object: ListedObject): string })[] = [
  { title: 'object', of: ({ name }) => name },
  { title: 'kind', of: ({ kind }) => kind },
  { title: 'rows', alignRight: true, of: ({ estimatedRows: rows }) => (rows === null ? '' : grouped(rows)) },
  { title: 'enabled', of: ({ enabled, listed }) => (enabled ? 'yes' : listed ? 'no' : 'unlisted') },
  { title: 'level', of: ({ level }) => level },
  { title: 'table', of: ({ schema, table }) => `${schema}.${table}` },
  { title: 'merge', of: ({ mergeStrategy }) => mergeStrategy },
  { title: 'load', of: ({ loadStrategy }) => loadStrategy },
  { title: 'key', of: ({ key }) => key.join(', ') },
  { title: 'watermark', of: ({ watermark }) => watermark ?? '' },
  { title: 'deletes', of: ({ deletes }) => deletes },
  { title: 'where', of: ({ where }) => where?.trim().replace(/\s+/g, ' ') ?? '' },
];

export function showObjects({ objects, errors }: AdviceResults['objects'], { stdout, stderr }: Outputs): void {
  const columns = COLUMNS.filter((column) => objects.some((object) => column.of(object) !== ''));
  const rows = objects.map((object) => columns.map((column) => column.of(object)));
  if (rows.length > 0) printTable(stdout, columns, rows);
  stdout.print(`${counted(objects.length, 'object')}, ${grouped(objects.filter((it) => it.enabled).length)} enabled.`);
  showErrors(stderr, errors);
}

export function showSuggestions({ objects, errors, written }: AdviceResults['suggest'], outputs: Outputs): void {
  const { stdout, stderr } = outputs;
  const enabled = objects.filter((object) => object.enabled);
  for (const object of enabled.length > 0 ? enabled : objects) {
    if (object.error === undefined) showSuggestion(stdout, object);
    else stderr.labelled('error', `${object.name}: ${object.error}`);
  }
  const disabled = objects.length - enabled.length;
  if (disabled > 0) stdout.print(`No advice for ${counted(disabled, 'disabled object')}.`);
  const changed = objects.filter(({ changes }) => changes.length > 0).length;
  if (written.length > 0) stdout.print(`Changed ${counted(changed, 'object')} in ${written.join(', ')}.`);
  else if (changed > 0) stdout.print(`Changes are proposed for ${counted(changed, 'object')}. --write makes them.`);
  else stdout.print('Nothing to change.');
  showErrors(stderr, errors);
}

function showSuggestion(stdout: Output, suggestion: Suggestion): void {
  const { name, mergeStrategy, key, watermark, reasons, warnings, changes, replaces } = suggestion;
  const summary = [mergeStrategy, key.length > 0 ? `key ${key.join(' + ')}` : 'no key'];
  if (watermark !== null) summary.push(`watermark ${watermark}`);
  const settings = changes.flatMap((change) => {
    if (change.kind !== 'object') return [];
    const setting = change.setting.join('.');
    const old = replaces.find((it) => it.setting === setting);
    if (change.value === undefined) return `Remove the catalog's ${setting}: ${valueText(old?.from ?? null)}`;
    return `Set ${setting}: ${valueText(change.value)}${old ? `, in place of the catalog's ${valueText(old.from)}` : ''}`;
  });
  stdout.print(printableLine(`${name}: ${summary.join(', ')}`));
  for (const line of [...reasons, ...warnings.map((it) => `Warning: ${it}`), ...settings.map((it) => `> ${it}`)]) {
    stdout.print(`  ${printableLine(line)}`);
  }
  stdout.print();
}

function valueText(value: SettingValue): string {
  if (Array.isArray(value)) return `[${value.map(valueText).join(', ')}]`;
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function showErrors(stderr: Output, errors: SourceError[]): void {
  for (const { source, message } of errors) stderr.labelled('error', `${source}: ${message}`);
}
