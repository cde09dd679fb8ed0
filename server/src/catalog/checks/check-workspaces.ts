import { diagnostic, relatedPlace, type Diagnostic } from '../diagnostics/diagnostic';
import { didYouMean, ticked } from '../diagnostics/wording';
import type { Analysis, Catalog } from '../model/model';
import type { PopulationSettings, Workspace } from '../model/workspace';
import { BUILT_IN_PARAMETERS } from '../schema/values';
import { isSet } from '../workspaces/read-workspace';
import { planTables } from '../workspaces/workspace-tables';
import { entriesOf, entriesUnder, valueOf, type Entry } from '../yaml/tree';
import type { Findings } from './findings';
import { workspaceMasks } from './masks';
import { missingParameter } from './missing-parameter';
import { filterNodes, incompleteItems, placeProblems } from './population';
import { sandboxConnection, sandboxSchemas } from './sandbox-place';
import { sqlSyntax } from './sql-syntax';
import { unknownName } from './unknown-name';

export function checkWorkspaces(catalog: Catalog, known: Omit<Analysis, 'diagnostics'>, findings: Findings): void {
  const used = new Set([...catalog.workspaces.values()].map(({ template }) => template));
  for (const [template, { entries }] of catalog.origins.templates) {
    incompleteItems(entries, ['templates', template], findings);
    if (!used.has(template)) for (const node of filterNodes(entries)) sqlSyntax(node, () => ({ template }), findings);
  }
  if (catalog.workspaces.size === 0) return;
  const errors = findings.list().filter(({ severity }) => severity === 'error');
  for (const workspace of catalog.workspaces.values()) {
    const entries = catalog.origins.workspaces.get(workspace.name)?.entries ?? [];
    const scope = { workspace: workspace.name };
    incompleteItems(entries, ['workspaces', workspace.name], findings);
    templateUse(catalog, workspace, entries, errors, findings);
    unknownSources(catalog, workspace, entries, findings);
    idlePrescripts(workspace, entries, findings);
    sandboxConnection(catalog, workspace, entries, findings);
    sandboxSchemas(catalog, known, workspace, entries, findings);
    const inForce = withTemplate(catalog, workspace, entries);
    const { tables, problems } = planTables(workspace, workspace.settings, known);
    placeProblems(problems, inForce, scope, findings);
    workspaceMasks(catalog, workspace, tables, inForce, findings);
    const parameters = knownParameters(catalog, workspace.settings);
    for (const node of filterNodes(inForce)) missingParameter(node, parameters, () => scope, findings);
  }
}

/** In lower case. */
export function knownParameters(catalog: Catalog, { parameters }: PopulationSettings): Set<string> {
  const names = [...BUILT_IN_PARAMETERS, ...catalog.parameters.keys(), ...parameters.keys()];
  return new Set(names.map((name) => name.toLowerCase()));
}

function withTemplate({ origins }: Catalog, { template = '' }: Workspace, entries: Entry[]): Entry[] {
  const above = origins.templates.get(template)?.entries ?? [];
  return [...entries, ...above.filter(({ key }) => isSet(above, key.text))];
}

function templateUse(
  catalog: Catalog,
  { name, template }: Workspace,
  entries: Entry[],
  errors: Diagnostic[],
  findings: Findings,
): void {
  const written = valueOf(entries, 'template');
  if (template === undefined || !written) return;
  const error = errors.find(({ scope }) => scope.template === template);
  if (!catalog.templates.has(template)) {
    unknownName('template', template, catalog.templates.keys(), written, ['workspaces', name], findings);
  } else if (error) {
    const message = `The template ${ticked(template)} has an error. ${error.message}`;
    const related = [relatedPlace(error, error.message)];
    findings.add({ ...diagnostic('invalid-value', written, message, { workspace: name }), related });
  }
}

function unknownSources({ sources }: Catalog, { name }: Workspace, entries: Entry[], findings: Findings): void {
  for (const { key } of entriesUnder(entries, 'schemas').flatMap(({ value }) => entriesOf(value))) {
    if (!sources.has(key.text)) unknownName('source', key.text, sources.keys(), key, ['workspaces', name], findings);
  }
}

/** A template may serve workspaces with other schemas, so only the workspace's own prescripts are held to its schemas. */
function idlePrescripts({ name }: Workspace, entries: Entry[], findings: Findings): void {
  const choices = entriesUnder(entries, 'schemas').map(({ key }) => key.text);
  for (const { key } of entriesUnder(entries, 'prescripts').flatMap(({ value }) => entriesOf(value))) {
    if (choices.includes(key.text)) continue;
    const remedy = didYouMean(key.text, choices, 'Name one that is under `schemas`.');
    const message = `The workspace has no schema ${ticked(key.text)}, so this would never run. ${remedy}`;
    findings.atPath(['workspaces', name], 'invalid-value', key, message, { facts: { name: key.text, choices } });
  }
}
