import { basename, join } from 'node:path';
import { ThemeColor, ThemeIcon, TreeItemCheckboxState, TreeItemCollapsibleState, Uri, type TreeItem } from 'vscode';
import type { CatalogSummary, FieldSummary, ObjectSummary, SourceSummary } from '../../../server/src/protocol/catalogs';
import { counted } from '../wording';
import type { CatalogNode } from './catalog-nodes';
import { SEVERITY_ICONS } from './severity-icons';

const { Collapsed, Expanded, None } = TreeItemCollapsibleState;
const OBJECT_ICONS = { table: 'table', view: 'eye', materializedView: 'eye', file: 'file' };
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

function sourceItem({ name, objects, errors }: SourceSummary): TreeItem {
  return {
    label: name,
    description: objects ? `${objects.enabled} of ${counted(objects.total, 'object')}` : 'no metadata yet',
    iconPath: errors > 0 ? SEVERITY_ICONS.error : new ThemeIcon('database'),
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
      object.enabled ? object.mergeStrategy : 'disabled',
      rows,
    ]),
    tooltip: joined('\n', [
      object.name,
      object.enabled && `Loads into ${object.table}`,
      object.description,
      ...object.problems.map(({ message }) => message),
    ]),
    iconPath: worst ? SEVERITY_ICONS[worst.severity] : iconOf(OBJECT_ICONS[object.kind], object.enabled),
    checkboxState: checkboxOf(object.enabled),
    collapsibleState: Collapsed,
    contextValue: object.enabled ? (object.watermark === undefined ? 'object' : 'watermarkedObject') : 'disabledObject',
  };
}

function fieldItem({ name, type, enabled, key, watermark, description }: FieldSummary): TreeItem {
  const icon = key ? 'key' : watermark ? 'history' : 'symbol-field';
  return {
    label: name,
    description: joined(' · ', [type, key && 'key', watermark && 'watermark', !enabled && 'disabled']),
    tooltip: description,
    iconPath: iconOf(icon, enabled),
    checkboxState: checkboxOf(enabled),
    contextValue: 'field',
  };
}

function iconOf(id: string, enabled: boolean): ThemeIcon {
  return new ThemeIcon(id, enabled ? undefined : DISABLED_COLOUR);
}

function checkboxOf(enabled: boolean): TreeItem['checkboxState'] {
  return enabled
    ? { state: TreeItemCheckboxState.Checked, tooltip: 'Enabled' }
    : { state: TreeItemCheckboxState.Unchecked, tooltip: 'Disabled: it is never read' };
}

function joined(separator: string, parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}
