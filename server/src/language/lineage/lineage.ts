import type { Scope } from '../../catalog/diagnostics/diagnostic';
import { nameKey } from '../../catalog/metadata/drift';
import type { Workspace } from '../../catalog/model/workspace';
import { sourceColumn } from '../../catalog/model/target-names';
import { nameSelector } from '../../catalog/sources/selectors';
import { planTables } from '../../catalog/workspaces/workspace-tables';
import type { ObjectName } from '../../db/common/metadata';
import { objectNodeId, type Lineage, type LineageFocus, type LineageNode } from '../../protocol/lineage';
import { flowGraph, sandboxId, sandboxNode, type Known } from './flow';
import { Graph, type Draft } from './graph';

/** An analysis never changes, and moving about in its graph should not build that again. */
const graphs = new WeakMap<Known, Graph>();

/** Empty where the catalog no longer has what `focus` names. */
export function lineageOf(known: Known, focus: LineageFocus): Lineage {
  const lineage = drawnPart(known, focus);
  const errors = known.diagnostics.filter(({ severity }) => severity === 'error');
  const nodes = lineage.nodes.map((it) => ({ ...it, error: errors.find(({ scope }) => stops(scope, it))?.message }));
  return { ...lineage, nodes };
}

function stops(scope: Scope, { id, part }: LineageNode): boolean {
  const { workspace, batch, replication, source, objects } = scope;
  if (workspace !== undefined) return part.workspace === workspace;
  if (batch !== undefined) return part.batch === batch;
  if (replication !== undefined)
    return part.replication === replication && (objects?.some((name) => id === `merge ${name}`) ?? true);
  if (objects) return objects.includes(part.object ?? '');
  return source === undefined ? Object.values(scope).every((it) => it === undefined) : part.source === source;
}

function drawnPart(known: Known, focus: LineageFocus): Lineage {
  const workspace = focus.references ? known.catalog.workspaces.get(focus.workspace ?? '') : undefined;
  const graph = workspace ? referenceGraph(known, workspace) : (graphs.get(known) ?? flowGraph(known));
  if (!workspace) graphs.set(known, graph);
  if (focus.node !== undefined) return graph.around([focus.node]);
  if (focus.object !== undefined) return graph.around([objectNodeId(focus.object)]);
  const isMeant = meaningOf(known, focus);
  return graph.around([...graph.nodes.values()].filter(isMeant).map(({ id }) => id));
}

function meaningOf({ catalog }: Known, focus: LineageFocus): (node: Draft) => boolean {
  const { batch, source, replication, table, workspace, schema } = focus;
  if (batch === undefined) {
    const wanted = Object.entries({ source, replication, workspace, schema }).filter(([, it]) => it !== undefined);
    return ({ part, isOff }) =>
      !(isOff && part.object !== undefined) &&
      (table === undefined || part.table?.toLowerCase() === table.toLowerCase()) &&
      wanted.every(([key, value]) => part[key as keyof typeof part] === value);
  }
  const steps = (catalog.batches.get(batch)?.steps ?? []).map((step): ((node: Draft) => boolean) => {
    if (step.kind === 'populate') return ({ part }) => part.workspace === step.request.workspace;
    if (step.kind !== 'load' && step.kind !== 'merge') return () => false;
    const selectors = step.request.selectors.map(nameSelector);
    const takes = (name: string): boolean => selectors.length === 0 || selectors.some((it) => it(name));
    return step.kind === 'load'
      ? ({ part, isOff }) => !isOff && part.object !== undefined && takes(part.object)
      : ({ id, kind }) => kind === 'merge' && takes(id.slice('merge '.length));
  });
  return (node) => node.part.batch === batch || steps.some((isMeant) => isMeant(node));
}

/** An edge leads from a table to one that refers to it. Tables that a subset starts from come first. */
function referenceGraph(known: Known, workspace: Workspace): Graph {
  const graph = new Graph();
  const tables = planTables(workspace, workspace.settings, known)
    .tables.filter(({ skipped }) => skipped === undefined)
    .sort((a, b) => Math.sign(b.filters.length) - Math.sign(a.filters.length));
  const keyOf = (schema: string, source: string, name: ObjectName): string =>
    JSON.stringify([schema, source, nameKey(name)]);
  const ids = new Map(
    tables.map((it) => [keyOf(it.schema, it.object.source.name, it.object.metadata), sandboxId(workspace, it)]),
  );
  for (const table of tables) {
    const { source, references, fields } = table.object;
    const disabled = new Set(fields.filter(({ enabled }) => !enabled).map(({ metadata }) => metadata.name));
    const followed = references.flatMap((reference) => {
      const schemas = [table.schema, ...workspace.schemas.keys()];
      const from = schemas.map((schema) => ids.get(keyOf(schema, source.name, reference.parent))).find(Boolean);
      return from === undefined || reference.fields.some((it) => disabled.has(it)) ? [] : { ...reference, from };
    });
    graph.add(
      sandboxNode(workspace, table, (field) =>
        followed.flatMap(({ from, fields: own, parentFields }) => {
          const parent = parentFields[own.indexOf(field)];
          return parent === undefined ? [] : { node: from, field: sourceColumn(parent) };
        }),
      ),
    );
    for (const { from, fields: own, upOnly } of followed)
      graph.link({ from, to: sandboxId(workspace, table), label: own.join(', ') + (upOnly ? ' (up only)' : '') });
  }
  return graph;
}
