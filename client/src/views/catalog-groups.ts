import { ThemeIcon, TreeItemCollapsibleState, type TreeItem } from 'vscode';
import type { CatalogSummary } from '../../../server/src/protocol/catalogs';

type Section = keyof typeof SECTIONS;

/** A catalog's connections or its notifications, and each of them. A node is also the argument of its commands. */
export type GroupNode = { folder: string; section: Section } & (
  { members: GroupNode[] } | { entry: [Section, string]; isTarget: boolean }
);

const SECTIONS = {
  connections: { label: 'Connections', member: 'connection', icon: 'plug' },
  notifications: { label: 'Notifications', member: 'notification', icon: 'bell' },
};

export function groupsOf(catalog: CatalogSummary): GroupNode[] {
  const { folder, target } = catalog;
  return (['connections', 'notifications'] as const).flatMap((section) => {
    const members = catalog[section].map((name): GroupNode => ({
      folder,
      section,
      entry: [section, name],
      isTarget: section === 'connections' && name === target,
    }));
    return members.length > 0 ? { folder, section, members } : [];
  });
}

export function groupItemOf(node: GroupNode): TreeItem {
  const { label, member, icon } = SECTIONS[node.section];
  const iconPath = new ThemeIcon(icon);
  if ('entry' in node)
    return { label: node.entry[1], description: node.isTarget && 'target', iconPath, contextValue: member };
  return {
    id: JSON.stringify([node.section, node.folder]),
    label,
    description: `${node.members.length}`,
    iconPath,
    collapsibleState: TreeItemCollapsibleState.Collapsed,
    contextValue: node.section,
  };
}
