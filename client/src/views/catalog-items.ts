import { basename, join } from 'node:path';
import { ThemeColor, ThemeIcon, TreeItemCheckboxState, TreeItemCollapsibleState, Uri, type TreeItem } from 'vscode';
import type {
  CatalogSummary,
  DriftMark,
  FieldSummary,
  ObjectSummary,
  SourceSummary,
} from '../../../server/src/protocol/catalogs';
import type { CatalogNode } from '../common/subject';
import { counted, LEVEL_DESCRIPTIONS } from '../common/wording';
import { SEVERITY_ICONS } from './problem-marks';

const { Collapsed, Expanded, None } = TreeItemCollapsibleState;
const OBJECT_ICONS = { table: 'table', view: 'eye', materializedView: 'eye', file: 'file', query: 'code' };
const DRIFT_COLOUR = new ThemeColor('list.highlightForeground');
const LISTED_CHANGES = 20;
const DISABLED_COLOUR = new ThemeColor('disabledForeground');

/** How a node looks. Its id keeps it expanded and selected across refreshes; tooltips are strings, never Markdown. */
export function treeItemOf(node: CatalogNode): TreeItem {
  const id = (...path: string[]): string => JSON.stringify([node.folder, ...path]);
  switch (node.kind) {
    case 'catalog':
      return { id: id(), ...catalogItem(node.catalog) };
    case 'source':
      // A new id once it has objects, as VS Code would keep the childless item closed.
      return { id: id(node.source.name) + (node.source.objects ? '' : ' empty'), ...sourceItem(node.source) };
    case 'object':
      return { id: id(node.source.name, node.object.name), ...objectItem(node.object) };
    case 'field':
      return { id: id(node.source.name, node.object.name, node.field.name), ...fieldItem(node.field) };
  }
}

function catalogItem({ folder, files, errors }: CatalogSummary): TreeItem {
  return {
    label: basename(folder),
    description: errors > 0 ? counted(errors, 'error') : undefined,
    tooltip: folder,
    iconPath: errors > 0 ? SEVERITY_ICONS.error : new ThemeIcon('book'),
    collapsibleState: Expanded,
    contextValue: 'catalog',
    command: { title: 'Open', command: 'vscode.open', arguments: [Uri.file(join(folder, files[0] ?? ''))] },
  };
}

function sourceItem({ name, objects, errors, drift }: SourceSummary): TreeItem {
  return {
    label: name,
    description: joined(' · ', [
      drift?.word,
      objects ? `${objects.enabled} of ${counted(objects.total, 'object')}` : 'no metadata yet',
    ]),
    tooltip: joined('\n', [name, ...driftLines(drift)]),
    iconPath: errors > 0 ? SEVERITY_ICONS.error : iconOf('database', { enabled: true, drift }),
    collapsibleState: objects ? Expanded : None,
    contextValue: 'source',
  };
}

function objectItem(object: ObjectSummary): TreeItem {
  const rows = object.estimatedRows === undefined ? undefined : `~${counted(object.estimatedRows, 'row')}`;
  const worst = object.problems.find(({ severity }) => severity === 'error') ?? object.problems[0];
  return {
    label: object.label,
    description: joined(' · ', [
      worst && counted(object.problems.length, 'problem'),
      object.drift?.word,
      ...stateWords(object, rows),
    ]),
    tooltip: joined('\n', [
      object.name,
      joined(' · ', stateWords(object, rows)),
      object.enabled && (object.level === 'managed' ? `Loads into ${object.table}` : LEVEL_DESCRIPTIONS[object.level]),
      object.description,
      ...object.problems.map(({ message }) => message),
      ...driftLines(object.drift),
    ]),
    iconPath: worst ? SEVERITY_ICONS[worst.severity] : iconOf(OBJECT_ICONS[object.kind], object),
    checkboxState: checkboxOf(object.enabled),
    collapsibleState: Collapsed,
    contextValue: object.enabled ? (object.watermark === undefined ? 'object' : 'watermarkedObject') : 'disabledObject',
  };
}

/** A side bar has room for about one of them, so the one that most objects share comes last. */
function stateWords(object: ObjectSummary, rows: string | undefined): (string | false | undefined)[] {
  if (!object.enabled) return ['disabled', rows];
  if (object.level === 'managed') return [object.mergeStrategy, rows, object.level];
  return [object.level, object.levelIsDefault && 'by default', rows];
}

function fieldItem({ name, type, enabled, key, watermark, description, drift }: FieldSummary): TreeItem {
  const icon = key ? 'key' : watermark ? 'history' : 'symbol-field';
  return {
    label: name,
    description: joined(' · ', [drift?.word, type, key && 'key', watermark && 'watermark', !enabled && 'disabled']),
    tooltip: joined('\n', [name, description, ...driftLines(drift)]),
    iconPath: iconOf(icon, { enabled, drift }),
    checkboxState: checkboxOf(enabled),
    contextValue: 'field',
  };
}

function iconOf(id: string, { enabled, drift }: { enabled: boolean; drift?: DriftMark }): ThemeIcon {
  if (drift) return new ThemeIcon('diff-modified', DRIFT_COLOUR);
  return new ThemeIcon(id, enabled ? undefined : DISABLED_COLOUR);
}

function driftLines(drift: DriftMark | undefined): string[] {
  if (!drift) return [];
  const unlisted = drift.changes.length - LISTED_CHANGES;
  const rest = unlisted > 0 ? [`And ${counted(unlisted, 'more change')}.`] : [];
  return ['Found by the last extraction:', ...drift.changes.slice(0, LISTED_CHANGES), ...rest];
}

function checkboxOf(enabled: boolean): TreeItem['checkboxState'] {
  return enabled
    ? { state: TreeItemCheckboxState.Checked, tooltip: 'Enabled' }
    : { state: TreeItemCheckboxState.Unchecked, tooltip: 'Disabled: it is never read' };
}

export function joined(separator: string, parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}
