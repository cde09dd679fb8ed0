import { dirname } from 'node:path';
import * as vscode from 'vscode';
import type { CatalogSummary, FieldSummary, ObjectSummary, SourceSummary } from '../../../server/src/protocol/catalogs';
import { Failure } from '../../../server/src/protocol/failure';
import type { ReplicationId } from '../../../server/src/protocol/grid-replications';

/** A source, one of its objects by its full name, or one of that object's fields. */
export interface Part {
  source: string;
  object?: string;
  field?: string;
}

/** What a command was invoked on. No parts means the whole catalog; from the palette there is no folder either. */
export interface Subject {
  folder?: string;
  parts: Part[];
  /** Replications, or tables of them. */
  replicated?: ReplicationId[];
  workspace?: string;
  /** One of that workspace's. */
  schema?: string;
  batch?: string;
  /** A recorded run, or one object's share of it. */
  run?: { runId: string; object?: string };
}

/** How code lenses and webviews name a subject. */
export interface SubjectArgument {
  folder: string;
  source?: string;
  object?: string;
  /** Several, in place of `source` and `object`. */
  parts?: Part[];
  replication?: string;
  table?: string;
  workspace?: string;
  schema?: string;
  batch?: string;
  run?: Subject['run'];
}

/** VS Code passes a file's URI from an editor's title, and the clicked item and the selection from a tree. */
export function subjectOf(clicked: unknown, selection: unknown): Subject {
  if (clicked instanceof vscode.Uri) return { folder: dirname(clicked.fsPath), parts: [] };
  const chosen: unknown[] = Array.isArray(selection) && selection.includes(clicked) ? selection : [clicked];
  if (isCatalogNode(clicked)) return subjectOfNodes(clicked.folder, chosen.filter(isCatalogNode));
  if (!isSubjectArgument(clicked)) return { parts: [] };
  if (clicked.replication !== undefined) return subjectOfReplicated(clicked.folder, chosen.filter(isSubjectArgument));
  const { folder, source, object, run, workspace, schema, batch } = clicked;
  return {
    folder,
    run,
    workspace,
    schema,
    batch,
    parts: source === undefined ? (clicked.parts ?? []) : [{ source, object }],
  };
}

/** The selectors that a subject stands for; none means the whole catalog. */
export function selectorsOf({ parts }: Subject, { sources }: CatalogSummary): string[] {
  const selectorOf = (source: string): string => sources.find(({ name }) => name === source)?.selector ?? source;
  return [...new Set(parts.map(({ source, object }) => object ?? selectorOf(source)))];
}

/** The sources and replications that a subject touches; none means all of them. */
export function sourcesOf({ parts, replicated = [] }: Subject): string[] {
  return [...new Set([...parts.map(({ source }) => source), ...replicated.map(({ replication }) => replication)])];
}

/** The objects that a subject names one by one. */
export function objectsOf({ parts }: Subject): { source: string; object: string }[] {
  return parts.flatMap(({ source, object }) => (object === undefined ? [] : { source, object }));
}

function partOf(node: CatalogNode): Part | undefined {
  if (node.kind === 'catalog') return undefined;
  return {
    source: node.source.name,
    object: node.kind === 'source' ? undefined : node.object.name,
    field: node.kind === 'field' ? node.field.name : undefined,
  };
}

function requireOneCatalog(folder: string, nodes: { folder: string }[]): void {
  if (nodes.some((node) => node.folder !== folder)) {
    throw new Failure('The selection spans several catalogs. Select items of one catalog at a time.');
  }
}

function subjectOfReplicated(folder: string, nodes: SubjectArgument[]): Subject {
  requireOneCatalog(folder, nodes);
  const replicated = nodes.flatMap(({ replication, table }) =>
    replication === undefined ? [] : { replication, table },
  );
  return { folder, parts: [], replicated };
}

function subjectOfNodes(folder: string, nodes: CatalogNode[]): Subject {
  requireOneCatalog(folder, nodes);
  const parts = nodes.flatMap((node) => partOf(node) ?? []);
  return { folder, parts: parts.length < nodes.length ? [] : parts };
}

function isSubjectArgument(value: unknown): value is SubjectArgument {
  return typeof value === 'object' && value !== null && 'folder' in value && typeof value.folder === 'string';
}

export type CatalogNode =
  | { kind: 'catalog'; folder: string; catalog: CatalogSummary }
  | { kind: 'source'; folder: string; source: SourceSummary }
  | { kind: 'object'; folder: string; source: SourceSummary; object: ObjectSummary }
  | { kind: 'field'; folder: string; source: SourceSummary; object: ObjectSummary; field: FieldSummary };

export function isCatalogNode(value: unknown): value is CatalogNode {
  return typeof value === 'object' && value !== null && 'kind' in value && 'folder' in value;
}
