/** Which tables a population copies, and with which filters and hints. */
import type { PopulationOverrides } from '../protocol/workspaces';
import type { Analysis } from './analyse-catalog';
import { isGlob, parseName } from './name-pattern';
import { entryName } from './names';
import { layerSettings } from './read-workspace';
import { didYouMean, ticked } from './wording';
import type { PopulationSettings, Workspace, WorkspaceTable } from './workspace';
import { fitGlobalFilter, isGloballyFiltered, tableFilterProblems, type Filterable } from './workspace-filters';
import { chosenTables, tablesNamed } from './workspace-objects';
import type { WorkspaceProblem } from './workspace-problem';

export type KnownObjects = Pick<Analysis, 'objects' | 'kinds'>;

interface Plan {
  tables: WorkspaceTable[];
  problems: WorkspaceProblem[];
  /** The sources whose objects are not known. With any, a name that fits nothing may still be right. */
  unread: string[];
}

export function withOverrides(settings: PopulationSettings, overrides: PopulationOverrides): PopulationSettings {
  const { globalFilter, tableFilters, writeMode, fetchSize, batchCommitSize, rejectionThreshold } = overrides;
  return layerSettings(settings, {
    globalFilter,
    tableFilters,
    writeMode,
    fetchSize,
    batchCommitSize,
    rejectionThreshold: rejectionThreshold === 'unlimited' ? Infinity : rejectionThreshold,
    parameters: new Map(Object.entries(overrides.parameters ?? {}).map(([name, value]) => [name.toLowerCase(), value])),
  });
}

export function workspaceTables(
  workspace: Workspace,
  settings: PopulationSettings,
  analysis: KnownObjects,
): { tables: WorkspaceTable[]; warnings: string[]; errors: string[] } {
  const { tables, problems, unread } = planTables(workspace, settings, analysis);
  const told = (severity: string): string[] => [
    ...new Set(problems.filter((it) => it.severity === severity).map(tell)),
  ];
  const unknown = unread.map((source) => `The objects of ${source} are not known. Run \`tidemark extract ${source}\`.`);
  return {
    tables,
    warnings: [...told('warning'), ...settings.globalFilter.flatMap((text) => copiedWithout(text, tables))],
    errors: [...unknown, ...told('error')],
  };
}

export function planTables(workspace: Workspace, settings: PopulationSettings, analysis: KnownObjects): Plan {
  const problems: WorkspaceProblem[] = [];
  const tables = chosenTables(workspace, analysis.objects, problems);
  const sources = new Set([...workspace.schemas.values()].flatMap((bySource) => [...bySource.keys()]));
  const plan = { tables, problems, unread: [...sources].filter((source) => !analysis.objects.has(source)) };
  const readable = tables.filter(({ object }) => object.enabled).map((table) => asRead(table, settings, analysis));
  for (const { filter: text, tables: names } of settings.tableFilters) {
    const named = findTables(names, 'filteredTable', plan);
    const filtered = readable.filter(({ table }) => named.has(table));
    for (const { table } of filtered) table.filters.push({ kind: 'table', text });
    problems.push(...tableFilterProblems(text, filtered));
  }
  if (settings.scope === 'selective') skipUnfiltered(tables, 'it has no table filter, and the scope is selective');
  for (const text of settings.globalFilter) {
    const fit = fitGlobalFilter(text, readable, plan.unread.length === 0);
    for (const { table } of fit.fitting.filter(isGloballyFiltered)) table.filters.push({ kind: 'global', text });
    problems.push(...fit.problems);
  }
  if (settings.unfiltered === 'skip') skipUnfiltered(tables, 'no filter applies to it');
  for (const hint of settings.hints) {
    for (const { hints } of findTables(hint.tables, 'hintedTable', plan)) {
      if (hint.source !== undefined) hints.source.push(hint.source);
      if (hint.target !== undefined) hints.target.push(hint.target);
    }
  }
  return plan;
}

/** A source can filter by a disabled field, but a loaded copy does not have it. */
function asRead(table: WorkspaceTable, { readFrom }: PopulationSettings, { kinds }: KnownObjects): Filterable {
  const { source, fields } = table.object;
  return {
    table,
    kind: readFrom === 'target' ? 'postgres' : kinds.get(source.name),
    fields: fields.filter(({ enabled }) => enabled || readFrom === 'source').map(({ metadata }) => metadata.name),
  };
}

function skipUnfiltered(tables: WorkspaceTable[], reason: string): void {
  for (const table of tables) if (table.filters.length === 0) table.skipped ??= reason;
}

function findTables(names: string[], kind: 'filteredTable' | 'hintedTable', plan: Plan): Set<WorkspaceTable> {
  const found = names.flatMap((text) => {
    const named = tablesNamed(text, plan.tables);
    if (named.length > 0 || plan.unread.length > 0) return named;
    const choices = [...new Set(plan.tables.map(({ table }) => entryName({ name: table })))];
    const remedy = didYouMean(text, choices, 'Add it under `schemas`, or take it out here.');
    plan.problems.push({
      code: 'unknown-table',
      severity: parseName(text)?.some(isGlob) && kind === 'hintedTable' ? 'warning' : 'error',
      message: `The workspace has no table ${ticked(text)}. ${remedy}`,
      subject: { kind, text },
      facts: { name: text, choices },
    });
    return [];
  });
  return new Set(found);
}

function copiedWithout(text: string, tables: WorkspaceTable[]): string[] {
  const others = tables.filter(
    ({ skipped, filters }) => skipped === undefined && !filters.some((it) => it.kind === 'table' || it.text === text),
  );
  const names = [...new Set(others.map(({ object }) => object.name))].join(', ');
  return others.length > 0
    ? [`Copied without the global filter ${ticked(text)}, for lack of its fields: ${names}.`]
    : [];
}

function tell({ message, subject, facts }: WorkspaceProblem): string {
  return facts?.span ? `In the filter ${ticked(subject.text)}: ${message}` : message;
}
