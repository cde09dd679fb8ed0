/** The flow of data: from source objects to target tables, and on to merge tables, workspaces and files. */
import { hides } from '../../catalog/model/masks';
import type { Analysis, Catalog, CatalogField, CatalogObject, WorkspaceTable } from '../../catalog/model/model';
import type { ReplicatedTable } from '../../catalog/model/replication';
import { columnFor, withSourceNames } from '../../catalog/model/target-names';
import type { Workspace } from '../../catalog/model/workspace';
import { nameSelector } from '../../catalog/sources/selectors';
import { planTables } from '../../catalog/workspaces/workspace-tables';
import { groupBy } from '../../common/group-by';
import { objectNodeId, type FieldId, type LineageField } from '../../protocol/lineage';
import { sameName, type KnownTable } from '../../sql/name-scopes';
import { readQuery } from '../../sql/read-names';
import { objectLabel } from '../grid/catalog-grid';
import { Graph, type Draft } from './graph';

export type Known = Analysis & { catalog: Catalog };

const KINDS = { table: 'Table', view: 'View', materializedView: 'Materialized view', file: 'File', query: 'Query' };

export function flowGraph(known: Known): Graph {
  const graph = new Graph();
  const objects = [...known.objects.values()].flat();
  for (const peers of known.objects.values()) addObjects(graph, peers);
  for (const object of objects.filter(hasTable)) addTable(graph, object);
  for (const { tables } of known.replications.values()) tables.forEach((table) => addMerge(graph, table));
  for (const workspace of known.catalog.workspaces.values()) {
    for (const table of planTables(workspace, workspace.settings, known).tables) {
      const feed = feedOf(table.object, workspace.settings.readFrom === 'target');
      graph.add(sandboxNode(workspace, table, feed.origin));
      graph.link({ from: feed.id, to: sandboxId(workspace, table) });
    }
  }
  for (const { name, steps } of known.catalog.batches.values()) {
    for (const { request } of steps.filter((step) => step.kind === 'publish')) {
      const takes = nameSelector(request.object);
      const named = objects.filter((object) => object.enabled && takes(object.name));
      if (named[0] && named.length === 1) addFile(graph, name, named[0], request);
    }
  }
  return graph;
}

function hasTable({ enabled, level }: CatalogObject): boolean {
  return enabled && level === 'managed';
}

function tableId(schema: string, table: string): string {
  return `table ${JSON.stringify([schema, table])}`;
}

export function sandboxId({ name }: Workspace, { schema, table }: WorkspaceTable): string {
  return `sandbox ${JSON.stringify([name, schema, table])}`;
}

/** The node that a copy of the object reads, and what a field is called there. */
function feedOf(object: CatalogObject, prefersTable: boolean): { id: string; origin: (field: string) => FieldId[] } {
  const isTable = prefersTable && hasTable(object);
  const id = isTable ? tableId(object.source.schema, object.table) : objectNodeId(object.name);
  return { id, origin: (field) => [{ node: id, field: isTable ? columnFor(object, field) : field }] };
}

function copied(fields: CatalogField[], origin: (field: string) => FieldId[]): LineageField[] {
  return fields.map(({ column, enabled, mask, metadata }) => ({
    name: column,
    disabled: !enabled || undefined,
    mask: enabled && hides(mask) ? mask.kind : undefined,
    from: origin(metadata.name),
  }));
}

function addObjects(graph: Graph, peers: CatalogObject[]): void {
  const stored = peers.filter(({ metadata }) => metadata.kind !== 'query');
  const byName = groupBy(stored, ({ metadata }) => metadata.name.toLowerCase());
  const ids = new Map<KnownTable, string>(stored.map(({ metadata, name }) => [metadata, objectNodeId(name)]));
  const find = (name: string, schema?: string): KnownTable[] =>
    (byName.get(name.toLowerCase()) ?? [])
      .map(({ metadata }) => metadata)
      .filter((it) => schema === undefined || sameName(it.schema, schema));
  for (const object of peers) {
    const { name, source, metadata, query, enabled, level } = object;
    const id = objectNodeId(name);
    const read = query && readQuery(query.text, { dialect: query.dialect, find });
    const originsOf = (field: string, at: number): FieldId[] => {
      const { columns = [], shared = [] } = read?.result ?? {};
      const column = columns.find((it) => sameName(it.name, field));
      const origins = (column ?? (columns.length === object.fields.length ? columns[at] : undefined))?.origins ?? [];
      return [...origins, ...shared].flatMap(({ table, field: own }) => {
        const node = ids.get(table);
        return node === undefined ? [] : { node, field: own };
      });
    };
    graph.add({
      id,
      kind: metadata.kind === 'query' ? 'query' : 'object',
      label: objectLabel(object),
      caption: `${KINDS[metadata.kind]} in source ${source.name}`,
      facts: !enabled ? ['Not loaded: it is disabled'] : level === 'managed' ? [] : [`Level ${level}: it has no table`],
      isOff: !enabled,
      part: { source: source.name, object: name },
      fields: () => object.fields.map(({ metadata: it }, at) => ({ name: it.name, from: originsOf(it.name, at) })),
    });
    for (const use of read?.uses.filter(({ role }) => role === 'table') ?? []) {
      for (const from of find(use.name, use.qualifier).flatMap((it) => ids.get(it) ?? [])) graph.link({ from, to: id });
    }
  }
}

function addTable(graph: Graph, object: CatalogObject): void {
  const { name, source, table, mergeStrategy, where } = object;
  const [id, feed] = [tableId(source.schema, table), feedOf(object, false)];
  graph.add({
    id,
    kind: 'table',
    label: `${source.schema}.${table}`,
    caption: 'Target table',
    facts: [`Merge strategy: ${mergeStrategy}`, ...(where ? [`Where ${where.text}`] : [])],
    part: { source: source.name, object: name },
    fields: () => copied(object.fields, feed.origin),
  });
  graph.link({ from: feed.id, to: id, label: mergeStrategy });
}

function addMerge(graph: Graph, table: ReplicatedTable): void {
  const { name, replication, staging, metadata, objects, enabled, key } = table;
  const [from, id] = [tableId(staging.schema, staging.name), `merge ${name}`];
  const part = { replication, table: staging.name };
  const staged = graph.nodes.get(from) ?? {
    id: from,
    kind: 'table',
    label: `${staging.schema}.${staging.name}`,
    caption: 'Staging table',
    facts: ['Filled from outside this catalog'],
    part,
    fields: () => (metadata?.fields ?? []).map((field): LineageField => ({ name: field.name, from: [] })),
  };
  graph.nodes.set(from, staged);
  graph.add({
    id,
    kind: 'merge',
    label: `${objects.table.schema}.${objects.table.name}`,
    caption: `Merge table of ${replication}`,
    facts: enabled ? [`Key: ${key.join(', ')}`] : ['Not merged: it is deactivated'],
    isOff: !enabled,
    part,
    fields: () => staged.fields().map((field) => ({ ...field, from: [{ node: from, field: field.name }] })),
  });
  graph.link({ from, to: id, label: 'merge' });
}

export function sandboxNode(workspace: Workspace, table: WorkspaceTable, origin: (field: string) => FieldId[]): Draft {
  const { schema, object, filters, skipped, whole } = table;
  return {
    id: sandboxId(workspace, table),
    kind: 'sandbox',
    label: `${schema}.${table.table}`,
    caption: `Workspace ${workspace.name}`,
    facts:
      skipped === undefined
        ? [...filters.map(({ text }) => `Where ${text}`), ...(whole ? ['Copied whole'] : [])]
        : [`Not copied: ${skipped}`],
    isOff: skipped !== undefined,
    inSubset: workspace.settings.subset,
    part: { workspace: workspace.name, schema },
    fields: () => (skipped === undefined ? copied(withSourceNames(object).fields, origin) : []),
  };
}

function addFile(graph: Graph, batch: string, object: CatalogObject, step: { to: string; where?: string }): void {
  // An address can hold credentials, before its host or among its settings.
  const label = step.to.includes('://') ? step.to.replace(/\/\/.*@/, '//').replace(/\?.*/s, '') : step.to;
  const [id, feed] = [`file ${JSON.stringify([batch, label])}`, feedOf(object, true)];
  graph.add({
    id,
    kind: 'file',
    label,
    caption: `Published by ${batch}`,
    facts: step.where === undefined ? [] : [`Where ${step.where}`],
    part: { batch },
    fields: () => copied(object.fields, feed.origin),
  });
  graph.link({ from: feed.id, to: id, label: 'publish' });
}
