import { basename } from 'node:path';
import { ThemeColor, ThemeIcon, TreeItemCollapsibleState, type TreeItem } from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/jobs';
import { rowCounts, runTitle, totals } from '../jobs/report-text';
import { SEVERITY_ICONS } from './severity-icons';

export type RunNode =
  | { type: 'catalog'; catalog: CatalogSummary }
  | { type: 'run'; id: string; run: RunReport }
  | { type: 'object'; id: string; run: RunReport; object: ObjectReport }
  | { type: 'note'; severity: keyof typeof SEVERITY_ICONS; text: string };

const { Collapsed, Expanded, None } = TreeItemCollapsibleState;
const STATUS_ICONS: Record<RunReport['status'], ThemeIcon> = {
  succeeded: new ThemeIcon('pass', new ThemeColor('testing.iconPassed')),
  failed: SEVERITY_ICONS.error,
  skipped: new ThemeIcon('debug-step-over'),
  aborted: new ThemeIcon('circle-slash'),
  running: new ThemeIcon('play-circle'),
};

/** What lies under a run or one of its objects. */
export function detailsOf(node: Exclude<RunNode, { type: 'catalog' }>): RunNode[] {
  if (node.type === 'note') return [];
  if (node.type === 'object') {
    const { error, warnings, changes = [] } = node.object;
    return [...notes('error', [error]), ...notes('warning', warnings), ...notes('information', changes)];
  }
  const { id, run } = node;
  const objects = run.objects.map((object, at): RunNode => ({ type: 'object', id: `${id}/${at}`, run, object }));
  return [...notes('error', [run.error]), ...objects];
}

export function runItemOf(node: RunNode): TreeItem {
  if (node.type === 'catalog') {
    const { folder } = node.catalog;
    return { id: folder, label: basename(folder), iconPath: new ThemeIcon('book'), collapsibleState: Expanded };
  }
  if (node.type === 'note') return { label: node.text, tooltip: node.text, iconPath: SEVERITY_ICONS[node.severity] };
  const collapsibleState = detailsOf(node).length > 0 ? Collapsed : None;
  return {
    id: node.id,
    collapsibleState,
    ...(node.type === 'run' ? runItem(node.run) : objectItem(node.run, node.object)),
  };
}

function runItem(run: RunReport): TreeItem {
  const started = new Date(run.startedAt);
  const isToday = started.toDateString() === new Date().toDateString();
  const time = started.toLocaleString(undefined, { dateStyle: isToday ? undefined : 'short', timeStyle: 'short' });
  return {
    label: runTitle(run),
    description: `${time} · ${totals(run)}`,
    tooltip: [
      `${runTitle(run)} ${run.status}: ${totals(run)}`,
      `Run ${run.runId}, started ${started.toLocaleString()}`,
      `Environment ${run.environment}, target ${run.target}`,
    ].join('\n'),
    iconPath: iconOf(run.status, run.objects),
  };
}

function objectItem({ kind }: RunReport, object: ObjectReport): TreeItem {
  const description = kind === 'load' && object.status === 'succeeded' ? rowCounts([object]) : object.status;
  return {
    label: object.name,
    description,
    tooltip: `${object.name}: ${description}`,
    iconPath: iconOf(object.status, [object]),
  };
}

function iconOf(status: RunReport['status'], objects: ObjectReport[]): ThemeIcon {
  const warned = status === 'succeeded' && objects.some(({ warnings }) => warnings.length > 0);
  return warned ? SEVERITY_ICONS.warning : STATUS_ICONS[status];
}

export function notes(severity: keyof typeof SEVERITY_ICONS, texts: (string | null)[]): RunNode[] {
  return texts.flatMap((text) => (text === null ? [] : { type: 'note', severity, text }));
}
