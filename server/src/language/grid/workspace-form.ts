/** A workspace as its form shows it: each key as written, and the tables that come of them. */
import { knownParameters } from '../../catalog/checks/check-workspaces';
import type { Diagnostic } from '../../catalog/diagnostics/diagnostic';
import { entryName } from '../../catalog/metadata/names';
import { hides } from '../../catalog/model/masks';
import type { Analysis, Catalog, WorkspaceTable } from '../../catalog/model/model';
import type { Workspace } from '../../catalog/model/workspace';
import { WORKSPACE_KEYS } from '../../catalog/schema/workspace-schema';
import { cachedFilter } from '../../catalog/sources/filter-cache';
import { hasStart, planTables } from '../../catalog/workspaces/workspace-tables';
import { isWithin } from '../../catalog/yaml/positions';
import type { Entry, TreeNode } from '../../catalog/yaml/tree';
import type { Problem } from '../../protocol/catalogs';
import type { FormTable, WorkspaceForm, WorkspaceSetting, Written } from '../../protocol/workspace-form';
import { shapeOf } from '../shapes';
import { problemOf } from './replication-summary';

export function workspaceForm(catalog: Catalog, analysis: Analysis, workspace: Workspace): WorkspaceForm {
  const { name, template = '' } = workspace;
  const own = catalog.origins.workspaces.get(name)?.entries ?? [];
  const above = catalog.origins.templates.get(template)?.entries ?? [];
  const found = analysis.diagnostics.filter(({ scope }) => scope.workspace === name || scope.template === template);
  const { tables, unread } = planTables(workspace, workspace.settings, analysis);

  const settings = Object.entries(WORKSPACE_KEYS).map(([key, schema]): WorkspaceSetting => {
    const { meta } = shapeOf(schema);
    const under = (entries: Entry[]): Entry[] => entries.filter((entry) => entry.key.text === key);
    const named =
      meta.names === 'connection' ? catalog.connections : meta.names === 'template' ? catalog.templates : undefined;
    return {
      name: key,
      description: meta.description ?? '',
      choices: named ? [...named.keys()] : meta.choices && [...meta.choices],
      own: merged(under(own)),
      fromTemplate: merged(under(above)),
      fallback: meta.default?.toString(),
      problems: found.filter((it) => isWithinAny(it, under([...own, ...above]))).map(problemOf),
    };
  });
  const isCut = workspace.settings.subset && hasStart(tables);
  const known = [...own, ...above].filter(({ key }) => Object.hasOwn(WORKSPACE_KEYS, key.text));
  return {
    name,
    connection: workspace.connection ?? catalog.target,
    overwrites: workspace.settings.writeMode === 'overwrite',
    settings,
    sources: [...catalog.sources.keys()].map((source) => ({
      name: source,
      objects: (analysis.objects.get(source) ?? []).filter((it) => it.enabled).map((it) => entryName(it.metadata)),
    })),
    tables: tables.map((table) => formTable(table, isCut)),
    missingParameters: missingParameters(catalog, analysis, workspace, tables),
    problems: [...found.filter((it) => !isWithinAny(it, known)).map(problemOf), ...unread.map(notExtracted)],
  };
}

function notExtracted(source: string): Problem {
  return { severity: 'warning', message: `The objects of ${source} are not known. Run "Tidemark: Extract Metadata".` };
}

function formTable(
  { schema, table, object, filters, skipped, whole, sample }: WorkspaceTable,
  isCut: boolean,
): FormTable {
  const where: FormTable['filters'] = object.where ? [{ kind: 'where', text: object.where.text }] : [];
  const { percent = 100, limit = Infinity } = sample ?? {};
  const share = [percent < 100 && `${percent}% of the rows`, limit < Infinity && `at most ${limit} rows`].filter(
    Boolean,
  );
  return {
    object: object.name,
    schema,
    table,
    filters: [...where, ...filters.filter(({ text }) => !sample || text !== 'true')],
    start: isCut ? (whole ? 'whole' : filters.length > 0 ? 'filtered' : 'none') : undefined,
    sample: share.join(', ') || undefined,
    masks: object.fields.flatMap(({ enabled, mask, metadata }) =>
      enabled && hides(mask) ? { field: metadata.name, mask: mask.kind, through: mask.through } : [],
    ),
    skipped,
  };
}

function missingParameters(
  catalog: Catalog,
  { kinds }: Analysis,
  { settings }: Workspace,
  tables: WorkspaceTable[],
): string[] {
  const used = tables
    .filter(({ skipped }) => skipped === undefined)
    .flatMap(({ object, filters }) => {
      if (settings.readFrom === 'target') return filters.map(({ text }) => cachedFilter(text, 'postgres'));
      return [object.where, ...filters.map(({ text }) => cachedFilter(text, kinds.get(object.source.name)))];
    })
    .flatMap((filter) => filter?.parameters ?? []);
  const missing = new Map(used.map(({ name }) => [name.toLowerCase(), name]));
  for (const name of knownParameters(catalog, settings)) missing.delete(name);
  return [...missing.values()];
}

/** Several files may each give a part of one map. */
function merged(entries: Entry[]): Written | undefined {
  const last = entries.at(-1)?.value;
  if (last?.kind !== 'map') return last && written(last);
  return written({ ...last, entries: entries.flatMap(({ value }) => (value.kind === 'map' ? value.entries : [])) });
}

function written(node: TreeNode): Written | undefined {
  if (node.kind === 'null') return undefined;
  if (node.kind === 'scalar') return node.text;
  if (node.kind === 'list') return node.items.map(written).filter((item) => item !== undefined);
  const pairs = node.entries.map(({ key, value }) => [key.text, written(value)] as const);
  return Object.fromEntries(pairs.flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])));
}

function isWithinAny(found: Diagnostic, entries: Entry[]): boolean {
  return entries.some((entry) => isWithin(found, entry));
}
