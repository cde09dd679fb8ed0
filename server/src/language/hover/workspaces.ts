import { readStep } from '../../catalog/batches/read-batch';
import { targetName } from '../../catalog/metadata/names';
import { ObjectIndex } from '../../catalog/metadata/object-index';
import type { WorkspaceTable } from '../../catalog/model/model';
import type { Batch, Workspace } from '../../catalog/model/workspace';
import { nextSlots } from '../../catalog/schema/schedules';
import { tablesNamed } from '../../catalog/workspaces/workspace-objects';
import { planTables, withOverrides } from '../../catalog/workspaces/workspace-tables';
import { entriesOf } from '../../catalog/yaml/tree';
import { parseName } from '../../common/name-pattern';
import { wallTime } from '../../common/time-zones';
import type { Analysed } from '../knowledge';
import { counted, objectPhrase } from '../phrases';
import { knownObjects, stepAt, workspacesAt } from '../populations';
import type { Site, Spot } from '../sites';
import { escaped, paragraphs, table } from './markdown';

const MAX_LISTED = 15;
const NEXT_TIMES = 5;

export function describeWorkspace(analysed: Analysed, { node, site }: Spot): string | undefined {
  const workspace = analysed.catalog.workspaces.get(node.text);
  if (!workspace) return undefined;
  const { name, purpose, connection, template, settings } = workspace;
  const into = connection === undefined ? 'the target' : `the connection ${escaped(connection)}`;
  return paragraphs(
    `**${escaped(name)}**: a sandbox in ${into}, read from the ${settings.readFrom === 'source' ? 'sources' : 'loaded copies'}.`,
    purpose && escaped(purpose),
    template !== undefined && `The template ${escaped(template)} overrides its settings.`,
    describeTables(plannedAt(analysed, workspace, site)),
  );
}

export function describeTemplate({ catalog }: Analysed, { node }: Spot): string | undefined {
  const settings = catalog.templates.get(node.text);
  if (!settings) return undefined;
  const users = [...catalog.workspaces.values()].flatMap(({ name, template }) => (template === node.text ? name : []));
  return paragraphs(
    `**${escaped(node.text)}**: a template that sets ${Object.keys(settings).join(', ') || 'nothing'}.`,
    users.length > 0 ? `Used by ${escaped(users.join(', '))}.` : 'No workspace uses it.',
  );
}

/** A name or glob under `schemas`. */
export function describeChosenObject(analysed: Analysed, { node, site }: Spot): string | undefined {
  const schema = targetName(site.parent?.entry.key.text ?? '');
  const own = tablesPlannedAt(analysed, site)
    .filter((it) => it.schema === schema && it.object.source.name === site.within.source)
    .map((planned) => ({ ...planned.object.metadata, planned }));
  return describeTables(new ObjectIndex(own).find(parseName(node.text) ?? []).map(({ planned }) => planned));
}

export function describeWorkspaceTable(analysed: Analysed, { node, site }: Spot): string | undefined {
  return describeTables(tablesNamed(node.text, tablesPlannedAt(analysed, site)));
}

export function describeBatch({ catalog }: Analysed, { node }: Spot): string | undefined {
  const batch = catalog.batches.get(node.text);
  if (!batch) return undefined;
  return paragraphs(
    `**${escaped(batch.name)}**: ${counted(batch.steps.length, 'step')}.`,
    batch.steps.map(({ label }, index) => `${index + 1}. ${escaped(label)}`).join('\n'),
    nextTimes(batch) ?? 'Runs on demand.',
  );
}

export function describeSchedule({ catalog }: Analysed, { site }: Spot): string | undefined {
  const batch = catalog.batches.get(site.within.batch ?? '');
  return batch && nextTimes(batch);
}

function nextTimes(batch: Batch): string | undefined {
  if (batch.schedule === undefined) return undefined;
  const times = nextSlots(batch, new Date(), NEXT_TIMES).map((slot) => {
    const wall = new Date(wallTime(slot.getTime(), batch.timezone));
    return `- ${wall.toUTCString().slice(0, 3)} ${wall.toISOString().slice(0, 19).replace('T', ' ').replace(/:00$/, '')}`;
  });
  return times.length > 0
    ? paragraphs(`Next, in ${escaped(batch.timezone)}:`, times.join('\n'))
    : 'That time has passed.';
}

function tablesPlannedAt(analysed: Analysed, site: Site): WorkspaceTable[] {
  return workspacesAt(analysed.catalog, site).flatMap((workspace) => plannedAt(analysed, workspace, site));
}

/** In a step, with what the step overrides. */
function plannedAt(analysed: Analysed, workspace: Workspace, site: Site): WorkspaceTable[] {
  const step = readStep(entriesOf(stepAt(site)?.holder.node));
  const settings = withOverrides(workspace.settings, step?.kind === 'populate' ? step.request : {});
  return planTables(workspace, settings, knownObjects(analysed)).tables;
}

function describeTables(tables: WorkspaceTable[]): string | undefined {
  const [first, another] = tables;
  if (!first) return undefined;
  if (!another) {
    return paragraphs(
      `**${escaped(`${first.schema}.${first.table}`)}**, from ${escaped(`${first.object.name}: ${objectPhrase(first.object.metadata)}`)}`,
      `Effective filter: ${escaped(filterPhrase(first))}`,
    );
  }
  const rows = tables.slice(0, MAX_LISTED).map((it) => [`${it.schema}.${it.table}`, it.object.name, filterPhrase(it)]);
  const more = tables.length - rows.length;
  return paragraphs(table(['Table', 'From', 'Effective filter'], rows), more > 0 && `and ${more} more`);
}

function filterPhrase({ object, filters, skipped }: WorkspaceTable): string {
  if (skipped !== undefined) return `skipped, as ${skipped}`;
  const texts = [...(object.where ? [object.where] : []), ...filters].map(({ text }) => text.trim());
  return texts.length > 1
    ? texts.map((text) => `(${text})`).join(' and ')
    : (texts[0] ?? 'none, so it is copied whole');
}
