import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { Failure } from '../../../server/src/protocol/failure';
import { isCatalogNode, type CatalogNode } from '../views/catalog-nodes';

/** What a command was invoked on. From the palette, that is no folder and no nodes. */
export interface Subject {
  folder?: string;
  nodes: CatalogNode[];
}

/** VS Code passes a file's URI from an editor's title, and the clicked item and the selection from a tree. */
export function subjectOf(clicked: unknown, selection: unknown): Subject {
  if (clicked instanceof vscode.Uri) return { folder: dirname(clicked.fsPath), nodes: [] };
  if (!isCatalogNode(clicked)) return { nodes: [] };
  const nodes = Array.isArray(selection) && selection.includes(clicked) ? selection.filter(isCatalogNode) : [clicked];
  if (nodes.some((node) => node.folder !== clicked.folder)) {
    throw new Failure('The selection spans several catalogs. Select items of one catalog at a time.');
  }
  return { folder: clicked.folder, nodes };
}

/** The selectors that a subject stands for; none means the whole catalog. */
export function selectorsOf(subject: Subject): string[] {
  return distinct(subject, (node) => (node.kind === 'source' ? node.source.selector : node.object.name));
}

/** The sources that a subject touches; none means all of them. */
export function sourcesOf(subject: Subject): string[] {
  return distinct(subject, (node) => node.source.name);
}

function distinct({ nodes }: Subject, nameOf: (node: Exclude<CatalogNode, { kind: 'catalog' }>) => string): string[] {
  const parts = nodes.filter((node) => node.kind !== 'catalog');
  return parts.length < nodes.length ? [] : [...new Set(parts.map(nameOf))];
}
