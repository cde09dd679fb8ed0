import { basename } from 'node:path';
import { ThemeColor, ThemeIcon, TreeItemCollapsibleState, type TreeItem } from 'vscode';
import type { ReplicatedTableSummary, ReplicationSummary } from '../../../server/src/protocol/catalogs';
import type { ReplicationStatus } from '../../../server/src/protocol/replications';
import { counted, shortTime } from '../common/wording';
import { joined } from './catalog-items';
import { problemCount, problemIcon } from './problem-marks';

/** A node is also the argument of the commands on it. */
export type ReplicationNode =
  | { type: 'catalog'; folder: string; replications: ReplicationSummary[] }
  | { type: 'replication'; folder: string; replication: string; summary: ReplicationSummary }
  | { type: 'table'; folder: string; replication: string; table: string; summary: ReplicatedTableSummary };

/** What the target last said, or why it could not be asked. */
export type Known = { tables: ReplicationStatus[]; countedAt: string } | { failure: string };

const { Expanded, None } = TreeItemCollapsibleState;

export function replicationItemOf(node: ReplicationNode, known: Known | undefined): TreeItem {
  const id = (...path: string[]): string => JSON.stringify([node.folder, ...path]);
  switch (node.type) {
    case 'catalog':
      return { id: id(), label: basename(node.folder), iconPath: new ThemeIcon('book'), collapsibleState: Expanded };
    case 'replication':
      // A new id once it has tables, as VS Code would keep the childless item closed.
      return { id: id(node.replication) + (node.summary.tables.length > 0), ...replicationItem(node.summary, known) };
    case 'table': {
      const status =
        known && 'tables' in known ? known.tables.find((it) => it.name === node.summary.selector) : undefined;
      return { id: id(node.replication, node.table), ...tableItem(node.summary, status) };
    }
  }
}

function replicationItem({ name, schema, tables, problems }: ReplicationSummary, known: Known | undefined): TreeItem {
  const failure = known && 'failure' in known && `Waiting records could not be counted: ${known.failure}`;
  const age = known && 'countedAt' in known && `counted ${shortTime(known.countedAt)}`;
  return {
    label: name,
    description: joined(' · ', [
      problemCount(problems),
      counted(tables.length, 'table'),
      failure && 'status unknown',
      age,
    ]),
    tooltip: joined('\n', [`Staging schema ${schema}`, ...problems.map(({ message }) => message), failure]),
    iconPath: problemIcon(problems) ?? new ThemeIcon('git-merge'),
    collapsibleState: tables.length > 0 ? Expanded : None,
    contextValue: 'replication',
  };
}

function tableItem(table: ReplicatedTableSummary, status: ReplicationStatus | undefined): TreeItem {
  const { name, selector, enabled, mergeTable, problems } = table;
  const last = status?.merges.at(-1);
  return {
    label: name,
    description: joined(' · ', [problemCount(problems), enabled ? status && stateOf(status) : 'deactivated']),
    tooltip: joined('\n', [
      selector,
      enabled && `Merges into ${mergeTable}`,
      last && `Last merged ${new Date(last.at).toLocaleString()}`,
      ...problems.map(({ message }) => message),
    ]),
    iconPath:
      problemIcon(problems) ?? new ThemeIcon('table', enabled ? undefined : new ThemeColor('disabledForeground')),
    contextValue: 'replicatedTable',
  };
}

function stateOf({ state, waiting }: ReplicationStatus): string {
  if (state !== 'active') return 'not merged yet';
  return waiting > 0 ? `${waiting.toLocaleString('en')} waiting` : 'up to date';
}
