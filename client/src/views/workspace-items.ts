import { basename } from 'node:path';
import { ThemeColor, ThemeIcon, TreeItemCollapsibleState, type TreeItem } from 'vscode';
import type {
  BatchSummary,
  CatalogSummary,
  SandboxTableSummary,
  WorkspaceSummary,
} from '../../../server/src/protocol/catalogs';
import type { EntryPath } from '../../../server/src/protocol/edits';
import { counted, shortTime } from '../common/wording';
import { joined } from './catalog-items';
import { problemCount, problemIcon } from './problem-marks';

/** A node is also the argument of the commands on it. */
export type WorkspaceNode = { folder: string } & (
  | ({ type: 'catalog' } & Pick<CatalogSummary, 'workspaces' | 'templates' | 'batches'>)
  | { type: 'workspace'; workspace: string; summary: WorkspaceSummary }
  | { type: 'schema'; workspace: string; schema: string; sources: string[] }
  | { type: 'table'; summary: SandboxTableSummary }
  | { type: 'batch'; batch: string; summary: BatchSummary }
  | { type: 'template'; entry: ['templates', string] }
  | { type: 'step'; entry?: EntryPath; summary: BatchSummary['steps'][number] }
);

const { Collapsed, Expanded, None } = TreeItemCollapsibleState;
const STEP_ICONS: Record<BatchSummary['steps'][number]['kind'], string> = {
  extract: 'sync',
  load: 'play',
  verify: 'check-all',
  merge: 'git-merge',
  populate: 'beaker',
  publish: 'export',
  sql: 'database',
  run: 'terminal',
};

export function workspaceItemOf(node: WorkspaceNode): TreeItem {
  const id = (...path: string[]): string => JSON.stringify([node.folder, node.type, ...path]);
  switch (node.type) {
    case 'catalog':
      return { id: id(), label: basename(node.folder), iconPath: new ThemeIcon('book'), collapsibleState: Expanded };
    case 'workspace':
      return { id: id(node.workspace), ...workspaceItem(node.summary) };
    case 'schema':
      return {
        id: id(node.workspace, node.schema),
        label: node.schema,
        description: node.sources.length > 0 && `from ${node.sources.join(', ')}`,
        iconPath: new ThemeIcon('symbol-namespace'),
        collapsibleState: Collapsed,
        contextValue: 'sandboxSchema',
      };
    case 'table':
      return tableItem(node.summary);
    case 'template':
      return {
        label: node.entry[1],
        description: 'template',
        iconPath: new ThemeIcon('copy'),
        contextValue: 'template',
      };
    case 'batch':
      return { id: id(node.batch), ...batchItem(node.summary) };
    case 'step': {
      const { kind, label, continueOnError } = node.summary;
      return {
        label,
        description: continueOnError && 'continues on error',
        iconPath: new ThemeIcon(STEP_ICONS[kind]),
        contextValue: node.entry && 'step',
      };
    }
  }
}

function workspaceItem({ name, purpose, connection, schemas, problems }: WorkspaceSummary): TreeItem {
  return {
    label: name,
    description: joined(' · ', [problemCount(problems), purpose ?? counted(schemas.length, 'schema')]),
    tooltip: joined('\n', [purpose, `Workspace in ${connection ?? 'the target'}`, ...problems.map((it) => it.message)]),
    iconPath: problemIcon(problems) ?? new ThemeIcon('beaker'),
    collapsibleState: schemas.length > 0 ? Collapsed : None,
    contextValue: 'workspace',
  };
}

function tableItem({ name, object, filters, skipped }: SandboxTableSummary): TreeItem {
  const filter = filters.length > 1 ? filters.map((text) => `(${text})`).join(' and ') : filters[0];
  return {
    label: name,
    description: skipped ? 'skipped' : filter,
    tooltip: joined('\n', [`From ${object}`, skipped ? `Skipped: ${skipped}.` : filter && `Where ${filter}`]),
    iconPath: new ThemeIcon('table', skipped ? new ThemeColor('disabledForeground') : undefined),
  };
}

function batchItem({ name, schedule, timezone, nextAt, steps, problems }: BatchSummary): TreeItem {
  const next = nextAt ? `next ${shortTime(nextAt)}` : schedule && 'not due again';
  return {
    label: name,
    description: joined(' · ', [problemCount(problems), schedule ?? 'on demand', next]),
    tooltip: joined('\n', [
      `Batch of ${counted(steps.length, 'step')}`,
      schedule && `Schedule ${schedule}, in ${timezone}`,
      nextAt && `Next due ${new Date(nextAt).toLocaleString()} your time, if a controller or scheduler is running`,
      ...problems.map(({ message }) => message),
    ]),
    iconPath: problemIcon(problems) ?? new ThemeIcon(schedule ? 'calendar' : 'list-ordered'),
    collapsibleState: steps.length > 0 ? Collapsed : None,
    contextValue: 'batch',
  };
}
