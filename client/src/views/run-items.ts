import { basename } from 'node:path';
import { ThemeColor, ThemeIcon, TreeItemCollapsibleState, type Command, type TreeItem } from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';
import type { ObjectReport, RunReport } from '../../../server/src/protocol/runs';
import type { SubjectArgument } from '../common/subject';
import type { RecordedRun } from '../jobs/recorded-runs';
import {
  checkCount,
  differenceLines,
  isClean,
  objectCounts,
  objectStatus,
  runTitle,
  totals,
} from '../engine/report-text';
import { counted, shortTime } from '../common/wording';
import { SEVERITY_ICONS } from './problem-marks';

export type RunNode =
  | { type: 'catalog'; catalog: CatalogSummary }
  | { type: 'run'; id: string; folder: string; run: RecordedRun }
  | { type: 'object'; id: string; folder: string; run: RunReport; object: ObjectReport }
  | { type: 'note'; severity: keyof typeof SEVERITY_ICONS; text: string; command?: Command };

const { Collapsed, Expanded, None } = TreeItemCollapsibleState;
const OUTPUT_LINES = 20;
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
    const { error, warnings, changes = [], output = '' } = node.object;
    return [
      ...notes(node.object.rolledBack ? 'information' : 'error', error?.split('\n') ?? []),
      ...rejectsNote(node),
      ...notes('warning', [...warnings, ...differenceLines(node.object)]),
      ...notes('information', [...changes, ...output.split('\n').filter(Boolean).slice(-OUTPUT_LINES)]),
    ];
  }
  const { id, run } = node;
  const objects = run.objects.map((object, at): RunNode => ({ ...node, type: 'object', id: `${id}/${at}`, object }));
  const unfinished = (run.progress ?? []).map(
    ({ name, phase }) => `${name}: ${phase === 'waiting' ? phase : 'running'}`,
  );
  return [...notes('error', [run.error]), ...objects, ...notes('information', unfinished)];
}

function rejectsNote({ folder, run, object }: Extract<RunNode, { type: 'object' }>): RunNode[] {
  if (object.rejected === 0) return [];
  // A step's rejects are kept under its own run.
  const share = object.runId ? { runId: object.runId } : { runId: run.runId, object: object.name };
  const subject: SubjectArgument = { folder, run: share };
  const command = { title: 'Show Rejects', command: 'tidemark.showRejects', arguments: [subject] };
  return [{ type: 'note', severity: 'warning', text: `Show ${counted(object.rejected, 'rejected row')}`, command }];
}

export function runItemOf(node: RunNode): TreeItem {
  if (node.type === 'catalog') {
    const { folder } = node.catalog;
    return { id: folder, label: basename(folder), iconPath: new ThemeIcon('book'), collapsibleState: Expanded };
  }
  if (node.type === 'note') {
    return { label: node.text, tooltip: node.text, iconPath: SEVERITY_ICONS[node.severity], command: node.command };
  }
  const collapsibleState = detailsOf(node).length > 0 ? Collapsed : None;
  return {
    id: node.id,
    collapsibleState,
    ...(node.type === 'run' ? runItem(node.run) : objectItem(node.run, node.object)),
  };
}

function runItem(run: RecordedRun): TreeItem {
  const started = new Date(run.startedAt);
  return {
    label: runTitle(run),
    description: `${shortTime(run.startedAt)} · ${totals(run) || run.status}`,
    tooltip: [
      `${runTitle(run)} ${run.status}: ${totals(run)}`,
      `Run ${run.runId}, started ${started.toLocaleString()}`,
      `Environment ${run.environment}, target ${run.target}`,
    ].join('\n'),
    iconPath: iconOf(run.status, run.objects),
    contextValue: run.status === 'running' ? 'runningRun' : run.restartable ? 'stoppedBatch' : undefined,
  };
}

function objectItem({ kind }: RunReport, object: ObjectReport): TreeItem {
  const outcome = [objectCounts(kind, object) ?? objectStatus(object), ...checkCount([object])].join(', ');
  const description = object.loadType ? `${object.loadType} · ${outcome}` : outcome;
  return {
    label: object.name,
    description,
    tooltip: `${object.name}: ${description}`,
    iconPath: iconOf(object.rolledBack ? 'skipped' : object.status, [object]),
  };
}

function iconOf(status: RunReport['status'], objects: ObjectReport[]): ThemeIcon {
  const warned = status === 'succeeded' && !objects.every(isClean);
  return warned ? SEVERITY_ICONS.warning : STATUS_ICONS[status];
}

export function notes(severity: keyof typeof SEVERITY_ICONS, texts: (string | null)[]): RunNode[] {
  return texts.flatMap((text) => (text === null ? [] : { type: 'note', severity, text }));
}
