/** What the Workspaces and Batches view is told of a catalog. */
import type { Diagnostic } from '../catalog/diagnostics/diagnostic';
import { nextSlots } from '../catalog/schema/schedules';
import { planTables } from '../catalog/workspaces/workspace-tables';
import { problemOf } from '../language/grid/replication-summary';
import type { BatchSummary, Problem, SandboxTableSummary, WorkspaceSummary } from '../protocol/catalogs';
import type { Snapshot } from './catalog-folder';

export function workspaceSummaries({ catalog, diagnostics }: Snapshot): WorkspaceSummary[] {
  return [...catalog.workspaces.values()].map(({ name, purpose, connection, schemas }) => ({
    name,
    purpose,
    connection,
    schemas: [...schemas].map(([schema, sources]) => ({ name: schema, sources: [...sources.keys()] })),
    problems: problemsOf(diagnostics.filter(({ scope }) => scope.workspace === name)),
  }));
}

export function sandboxTables(snapshot: Snapshot, name: string, schema: string): SandboxTableSummary[] {
  const workspace = snapshot.catalog.workspaces.get(name);
  if (!workspace) return [];
  return planTables(workspace, workspace.settings, snapshot)
    .tables.filter((table) => table.schema === schema)
    .map(({ table, object, filters, skipped }) => ({
      name: table,
      object: object.name,
      filters: filters.map(({ text }) => text),
      skipped,
    }));
}

export function batchSummaries({ catalog, diagnostics }: Snapshot, now: Date): BatchSummary[] {
  return [...catalog.batches.values()].map((batch) => ({
    name: batch.name,
    schedule: batch.schedule,
    timezone: batch.timezone,
    nextAt: nextSlots(batch, now, 1)[0]?.toISOString(),
    steps: batch.steps.map(({ kind, label, continueOnError }) => ({ kind, label, continueOnError })),
    problems: problemsOf(diagnostics.filter(({ scope }) => scope.batch === batch.name)),
  }));
}

function problemsOf(diagnostics: Diagnostic[]): Problem[] {
  return diagnostics.filter(({ severity }) => severity !== 'hint').map(problemOf);
}
