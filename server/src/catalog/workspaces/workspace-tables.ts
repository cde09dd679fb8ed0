/** Which tables a population copies, and with which filters and hints. */
import { isGlob, parseName } from '../../common/name-pattern';
import type { PopulationOverrides } from '../../protocol/workspaces';
import { didYouMean, ticked } from '../diagnostics/wording';
import { entryName } from '../metadata/names';
import type { Analysis, WorkspaceTable } from '../model/model';
import type { PopulationSettings, TableFilter, Workspace } from '../model/workspace';
import { lostTableFilter, unappliedGlobalFilter } from './lost-filters';
import { layerSettings } from './read-workspace';
import { fitGlobalFilter, isGloballyFiltered, tableFilterProblems, type Filterable } from './workspace-filters';
import { applyMasks } from './workspace-masks';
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

/** `errors` stop the whole run, and `refusals` the schema that they are listed under. */
export function workspaceTables(
  workspace: Workspace,
  settings: PopulationSettings,
  analysis: KnownObjects,
): { tables: WorkspaceTable[]; warnings: string[]; errors: string[]; refusals: Map<string, string> } {
  const { tables, problems, unread } = planTables(workspace, settings, analysis);
  const told = (wanted: (problem: WorkspaceProblem) => boolean): string[] => [
    ...new Set(problems.filter(wanted).map(tell)),
  ];
  const refusals = new Map<string, string>();
  for (const schema of workspace.schemas.keys()) {
    const own = told(({ severity, schemas = [] }) => severity === 'error' && schemas.includes(schema));
    if (own.length > 0) refusals.set(schema, own.join('\n'));
  }
  const copied = tables.filter(({ schema }) => !refusals.has(schema));
  const unknown = unread.map((source) => `The objects of ${source} are not known. Run \`tidemark extract ${source}\`.`);
  return {
    tables,
    warnings: [
      ...told(({ severity }) => severity === 'warning'),
      ...(settings.subset ? [] : settings.globalFilter).flatMap((text) => copiedWithout(text, copied)),
    ],
    errors: [...unknown, ...told(({ severity, schemas }) => severity === 'error' && !schemas)],
    refusals,
  };
}

export function planTables(workspace: Workspace, settings: PopulationSettings, analysis: KnownObjects): Plan {
  const problems: WorkspaceProblem[] = [];
  const tables = chosenTables(workspace, analysis.objects, problems);
  const sources = new Set([...workspace.schemas.values()].flatMap((bySource) => [...bySource.keys()]));
  const plan = { tables, problems, unread: [...sources].filter((source) => !analysis.objects.has(source)) };
  applyMasks(workspace, settings, analysis, plan);
  const whole = settings.subset ? findTables(settings.whole, 'wholeTable', plan) : [];
  for (const table of whole) table.whole = true;
  const readable = tables
    .filter(({ object, withheld }) => object.enabled && !withheld)
    .map((table) => asRead(table, settings, analysis));

  for (const choice of settings.tableFilters) {
    const { filter: text, tables: names } = choice;
    const named = findTables(names, 'filteredTable', plan);
    const filtered = readable.filter(({ table }) => named.has(table));
    // With only a share or a limit, the table still has a table filter, and so no global one.
    for (const { table } of filtered) table.filters.push({ kind: 'table', text: text ?? 'true' });
    if (text !== undefined) problems.push(...tableFilterProblems(text, filtered));
    problems.push(
      ...applySample(
        choice,
        settings,
        filtered.map(({ table }) => table),
      ),
    );
  }
  if (settings.scope === 'selective') skipUnfiltered(tables, 'it has no table filter, and the scope is selective');
  const fits = settings.globalFilter.map((text) => ({ text, ...fitGlobalFilter(text, readable) }));
  for (const { text, fitting } of fits) {
    for (const { table } of fitting.filter(isGloballyFiltered)) table.filters.push({ kind: 'global', text });
  }
  for (const { text, ifNone, ...fit } of fits) {
    const unapplied = unappliedGlobalFilter(text, readable, settings.unfiltered === 'skip');
    problems.push(...fit.problems, ...(unapplied.length > 0 || plan.unread.length > 0 ? unapplied : ifNone));
  }
  problems.push(...settings.tableFilters.flatMap((filter) => lostTableFilter(filter, readable)));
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
export function asRead(
  table: WorkspaceTable,
  { readFrom }: PopulationSettings,
  { kinds }: Pick<KnownObjects, 'kinds'>,
): Filterable {
  const { source, fields } = table.object;
  return {
    table,
    kind: readFrom === 'target' ? 'postgres' : kinds.get(source.name),
    fields: fields.filter(({ enabled }) => enabled || readFrom === 'source').map(({ metadata }) => metadata.name),
  };
}

function applySample(
  choice: TableFilter,
  { subset, readFrom }: PopulationSettings,
  tables: WorkspaceTable[],
): WorkspaceProblem[] {
  const { percent = 100, limit = Infinity } = choice;
  const isSample = (choice.percent ?? choice.limit) !== undefined;
  return tables.flatMap((table): WorkspaceProblem | [] => {
    const { object, sample } = table;
    if (isSample)
      table.sample = {
        percent: Math.min(percent, sample?.percent ?? 100),
        limit: Math.min(limit, sample?.limit ?? Infinity),
      };
    const faults: [boolean, string][] = [
      [
        table.whole === true,
        `${object.name} is under \`whole\`, and has a table filter too. Take it out of one of them.`,
      ],
      [isSample && !subset, '`percent` and `limit` choose the starting rows of a subset. Set `subset: true`.'],
      [
        isSample && object.metadata.kind === 'file' && readFrom === 'source',
        `${object.name} is a file, which takes no \`percent\` or \`limit\`. Use a filter, or \`readFrom: target\`.`,
      ],
      [
        isSample && object.key.length === 0,
        `\`percent\` and \`limit\` choose rows by their key, and ${object.name} has none. Set its \`candidateKey\`.`,
      ],
    ];
    const message = faults.find(([holds]) => holds)?.[1];
    const text = choice.tables.find((name) => tablesNamed(name, tables).includes(table)) ?? '';
    return message === undefined
      ? []
      : { code: 'invalid-value', severity: 'error', message, subject: { kind: 'filteredTable', text } };
  });
}

function skipUnfiltered(tables: WorkspaceTable[], reason: string): void {
  for (const table of tables) if (table.filters.length === 0 && !table.whole) table.skipped ??= reason;
}

function findTables(
  names: string[],
  kind: 'filteredTable' | 'hintedTable' | 'wholeTable',
  plan: Plan,
): Set<WorkspaceTable> {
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

export function tell({ message, subject, facts }: WorkspaceProblem): string {
  return facts?.span ? `In the filter ${ticked(subject.text)}: ${message}` : message;
}

/** A subset with nothing to start from has nothing to be cut down to, and takes every table whole. */
export function hasStart(tables: WorkspaceTable[]): boolean {
  return tables.some(({ filters, whole }) => filters.length > 0 || whole);
}
