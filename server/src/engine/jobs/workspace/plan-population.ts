import { sourceObjectsIn } from '../../../catalog/diagnostics/diagnostic';
import { nameKey } from '../../../catalog/metadata/drift';
import type { Analysis, CatalogSource, WorkspaceTable } from '../../../catalog/model/model';
import { withHistory } from '../../../catalog/sources/gone-fields';
import { workspaceTables } from '../../../catalog/workspaces/workspace-tables';
import { groupBy } from '../../../common/group-by';
import type { FieldMetadata, ObjectName } from '../../../db/common/metadata';
import type { ObjectStructure } from '../../../db/common/structure';
import { Failure, messageOf } from '../../../protocol/failure';
import type { ObjectReport } from '../../../protocol/runs';
import { refuseHeldDrift } from '../../read/held-drift';
import { assignDescendants } from '../../read/plan';
import { snapshotSchema, type SchemaSnapshot } from '../../read/schema-snapshot';
import type { Connections } from '../../runtime/connections';
import { objectReport } from '../../runtime/reports';
import { planFeed, reportNames, type Feed } from './plan-feeds';
import type { Population } from './population';

/** `workspaceTables` finds these again in the filters that the run does use. */
const FILTER_CODES = new Set<string>(['unknown-field', 'unknown-table', 'sql-syntax', 'not-a-condition']);

/** `workspaceTables` finds these again too, and they stop only the schemas that they are about. */
const SCHEMA_CODES = new Set<string>(['lost-filter', 'partial-filter']);

interface Inspected {
  snapshot: SchemaSnapshot;
  structures: ObjectStructure[];
  /** By `nameKey`, as the source has them now. */
  fields?: Map<string, FieldMetadata[]>;
}

export interface PopulationPlan {
  feeds: Feed[];
  skipped: ObjectReport[];
  snapshots: Map<string, SchemaSnapshot>;
}

/** Decides what goes where, by the sources as they are now. Throws for anything that would stop a table. */
export async function planPopulation(job: Population, connections: Connections): Promise<PopulationPlan> {
  const { project, workspace, settings, context } = job;
  const fromTarget = settings.readFrom === 'target';
  const inspected = new Map<string, Inspected>();
  for (const name of new Set([...workspace.schemas.values()].flatMap((sources) => [...sources.keys()]))) {
    const source = project.catalog.sources.get(name);
    const damaged = project.saved.problems.find((problem) => problem.source === name);
    if (damaged) throw new Failure(damaged.message);
    if (source) inspected.set(name, await (fromTarget ? inspectForCopies : inspectLive)(job, source, connections));
  }
  const snapshots = new Map([...inspected].map(([name, { snapshot }]) => [name, snapshot]));
  const analysis = project.analyseWith(
    new Map(
      [...snapshots].map(([name, { metadata }]) => [name, withHistory(project.saved.metadata.get(name), metadata)]),
    ),
  );
  const { tables, warnings, errors, refusals } = workspaceTables(workspace, settings, analysis);
  refuseCatalogErrors(job, analysis, tables);
  if (errors.length > 0) throw new Failure(errors.join('\n'));

  const plan: PopulationPlan = { feeds: [], skipped: [], snapshots };
  job.withheld = tables.filter(({ withheld }) => withheld);
  job.loaded = new Map([...analysis.objects.values()].flat().map((object) => [object.name, object]));
  const peers = [...tables.map(({ object }) => object), ...job.loaded.values()];
  const descendants = descendantsOf(analysis, tables);
  for (const [table, name] of reportNames(tables)) {
    const { object, skipped } = table;
    const found = inspected.get(object.source.name);
    const refusal = job.request.structureOnly ? undefined : refusals.get(table.schema);
    if (skipped !== undefined || !found) {
      const report =
        refusal === undefined
          ? { ...objectReport(name, 'skipped'), warnings: [`It was not copied: ${skipped}.`] }
          : objectReport(name, 'failed', refusal);
      plan.skipped.push({ ...report, table: `${table.schema}.${table.table}` });
      continue;
    }
    try {
      const unreadable = found.snapshot.live.get(object.metadata)?.unreadable;
      if (unreadable) throw new Failure(unreadable);
      if (!fromTarget) refuseHeldDrift(object, project.saved.metadata.get(object.source.name));
      // No row is read for the structure, so no filter needs its values.
      const planned = job.request.structureOnly ? withoutFilters(table) : table;
      const planning = { ...found, descendants: descendants.get(table) ?? [], parameters: job.parameters, fromTarget };
      const feed = planFeed(planned, name, planning);
      const described = found.fields?.get(nameKey(object.metadata));
      plan.feeds.push({ ...feed, plan: { ...feed.plan, peers }, object, described, refusal });
    } catch (error) {
      throw error instanceof Failure ? new Failure(`${name}: ${error.message}`, { cause: error }) : error;
    }
  }
  if (settings.subset) relate(plan.feeds);
  for (const message of warnings) context.emit({ type: 'notice', message });
  noteMissedGlobalFilter(job, plan.feeds);
  return plan;
}

async function inspectLive(
  { project, parameters }: Population,
  source: CatalogSource,
  connections: Connections,
): Promise<Inspected> {
  const snapshot = await snapshotSchema(project, source, connections, [], { parameters });
  const structures = await connections.sources.use(snapshot.endpoint, async (opened) => opened.structures?.());
  const fields = new Map(snapshot.metadata.objects.map((object) => [nameKey(object), object.fields]));
  return { snapshot, structures: structures ?? [], fields };
}

/** The copies are as the metadata file has them. The source is asked only for what that lacks, and may be down. */
async function inspectForCopies(job: Population, source: CatalogSource, connections: Connections): Promise<Inspected> {
  const metadata = job.project.saved.metadata.get(source.name);
  if (!metadata) return inspectLive(job, source, connections);
  const snapshot = { metadata, live: new Map(), timezone: 'UTC', endpoint: job.project.target(), identity: '' };
  try {
    const live = await inspectLive(job, source, connections);
    return { ...live, snapshot: { ...live.snapshot, metadata, live: new Map() } };
  } catch (error) {
    const message = `The tables of ${source.name} get no foreign keys, defaults or plain indexes. ${messageOf(error)}`;
    job.context.emit({ type: 'notice', message });
    return { snapshot, structures: [] };
  }
}

/** A configured filter that this run replaces is not held against it. */
function refuseCatalogErrors(
  { project, workspace, request }: Population,
  analysis: Analysis,
  tables: WorkspaceTable[],
): void {
  const read = new Set(tables.filter(({ skipped }) => skipped === undefined).map(({ object }) => object.name));
  const replaced = request.globalFilter !== undefined || request.tableFilters !== undefined;
  const errors = analysis.diagnostics.filter(({ severity, scope, code }) => {
    if (severity !== 'error' || SCHEMA_CODES.has(code)) return false;
    if (scope.workspace === undefined) return sourceObjectsIn(scope).some((name) => read.has(name));
    return scope.workspace === workspace.name && !(replaced && FILTER_CODES.has(code));
  });
  if (errors.length > 0) throw new Failure(project.describe(errors));
}

/** Within a schema, a table that is not chosen is read with its nearest chosen ancestor. */
function descendantsOf(analysis: Analysis, tables: WorkspaceTable[]): Map<WorkspaceTable, ObjectName[]> {
  const found = new Map<WorkspaceTable, ObjectName[]>();
  for (const group of groupBy(tables, ({ schema, object }) => JSON.stringify([schema, object.source.name])).values()) {
    const chosen = new Map(group.filter(({ object }) => object.enabled).map((table) => [table.object.name, table]));
    const all = analysis.objects.get(group[0]?.object.source.name ?? '') ?? [];
    const assigned = assignDescendants(all.map((object) => ({ ...object, enabled: chosen.has(object.name) })));
    for (const [{ name }, descendants] of assigned) {
      const table = chosen.get(name);
      if (table) found.set(table, descendants);
    }
  }
  return found;
}

function relate(feeds: Feed[]): void {
  for (const own of groupBy(feeds, ({ schema }) => schema).values()) {
    const isOwn = ({ object }: Feed): boolean => own.some((feed) => feed.object.name === object.name);
    const near = feeds.filter((feed) => !isOwn(feed) && own.some(({ object }) => object.source === feed.object.source));
    const related = [...new Map(near.toReversed().map((feed) => [feed.object.name, feed])).values()];
    for (const feed of own) feed.related = related;
  }
}

function withoutFilters(table: WorkspaceTable): WorkspaceTable {
  return { ...table, filters: [], object: { ...table.object, where: undefined, query: undefined } };
}

function noteMissedGlobalFilter({ settings, request }: Population, feeds: Feed[]): void {
  if (settings.globalFilter.length === 0 || settings.subset || request.structureOnly) return;
  for (const feed of feeds.filter(({ filters }) => filters.length === 0)) {
    feed.warnings.push('It lacks a field of the global filter, and so is copied without it.');
  }
}
