/** The workspaces and tables that a place under `templates`, `workspaces` or `batches` is about. */
import type { Catalog, WorkspaceTable } from '../catalog/model/model';
import type { Workspace } from '../catalog/model/workspace';
import { resolveSource } from '../catalog/sources/resolve-source';
import { readParameters } from '../catalog/workspaces/read-workspace';
import { chosenTables, tablesNamed } from '../catalog/workspaces/workspace-objects';
import type { KnownObjects } from '../catalog/workspaces/workspace-tables';
import { entriesOf, entryOf, scalarsOf } from '../catalog/yaml/tree';
import type { SourceKind } from '../db/common/metadata';
import type { Knowledge } from './knowledge';
import type { Site } from './sites';

const resolved = new WeakMap<Knowledge, KnownObjects>();

/** Resolves the sources and runs no check, where an analysis would run them all. */
export function knownObjects(knowledge: Knowledge): KnownObjects {
  const known = resolved.get(knowledge) ?? resolveSources(knowledge);
  resolved.set(knowledge, known);
  return known;
}

function resolveSources({ catalog, metadata }: Knowledge): KnownObjects {
  const known: KnownObjects = { objects: new Map(), kinds: new Map() };
  for (const source of catalog.sources.values()) {
    const [origins, saved] = [catalog.origins.sources.get(source.name), metadata.get(source.name)];
    if (!origins || !saved) continue;
    known.objects.set(source.name, resolveSource(catalog, source, origins, saved).objects);
    known.kinds.set(source.name, saved.kind);
  }
  return known;
}

/** A template that no workspace uses yet could be meant for any. */
export function workspacesAt({ workspaces }: Catalog, site: Site): Workspace[] {
  const all = [...workspaces.values()];
  const { template, workspace = scalarsOf(entryOf(stepAt(site)?.holder.node, 'populate')?.value)[0]?.text } =
    site.within;
  if (template === undefined) return all.filter(({ name }) => name === workspace);
  const users = all.filter((it) => it.template === template);
  return users.length > 0 ? users : all;
}

/** The key of a batch's step that the place is at or under. */
export function stepAt(site: Site | undefined): Site | undefined {
  return !site || site.parent?.parent?.keyMeta.declares === 'batch' ? site : stepAt(site.parent);
}

/** In a table filter, those that it names, once it names any. */
export function tablesAt(catalog: Catalog, { objects }: KnownObjects, site: Site): WorkspaceTable[] {
  const all = workspacesAt(catalog, site).flatMap((workspace) => chosenTables(workspace, objects, []));
  const names = site.entry.key.text === 'filter' ? scalarsOf(entryOf(site.holder.node, 'tables')?.value) : [];
  const named = new Set(names.flatMap(({ text }) => tablesNamed(text, all)));
  return named.size > 0 ? [...named] : all;
}

/** The kind of database that runs a filter. Undefined where its tables are in several. */
export function filterKindAt(catalog: Catalog, known: KnownObjects, site: Site): SourceKind | undefined {
  if (workspacesAt(catalog, site).every(({ settings }) => settings.readFrom === 'target')) return 'postgres';
  const kinds = new Set(tablesAt(catalog, known, site).map(({ object }) => known.kinds.get(object.source.name)));
  return kinds.size === 1 ? [...kinds][0] : undefined;
}

/** The values that a filter at the place can get, by lower-case name, each with where it comes from. */
export function parametersAt(catalog: Catalog, site: Site): Map<string, ParameterValue> {
  const workspaces = workspacesAt(catalog, site);
  const template = site.within.template ?? workspaces[0]?.template;
  const step = stepAt(site);
  const layers: [string, Iterable<[string, string | string[]]>][] = [
    ['', catalog.parameters],
    ...workspaces.map(({ name, settings }): (typeof layers)[number] => [`the workspace ${name}`, settings.parameters]),
    [`the template ${template}`, catalog.templates.get(template ?? '')?.parameters ?? []],
    ['this step', Object.entries(readParameters(entriesOf(step?.holder.node)) ?? {})],
  ];
  return new Map(
    layers.flatMap(([from, values]) => [...values].map(([name, value]) => [name.toLowerCase(), { name, value, from }])),
  );
}

interface ParameterValue {
  name: string;
  value: string | string[];
  /** Empty for the catalog's own. */
  from: string;
}
