import { describeChanges } from '../../../catalog/metadata/drift';
import type { SourceMetadata } from '../../../catalog/metadata/metadata';
import type { CatalogSource } from '../../../catalog/model/model';
import { stagingMetadataName, type Replication } from '../../../catalog/model/replication';
import { selectorReplications } from '../../../catalog/replications/select-replicated';
import { stagingMetadata } from '../../../catalog/replications/staging';
import { selectorSources } from '../../../catalog/sources/selectors';
import { databaseExists } from '../../../db/connect';
import { metadataPath, writeMetadata } from '../../../folder/metadata-store';
import { Failure } from '../../../protocol/failure';
import type { JobRequests } from '../../../protocol/jobs';
import type { ObjectReport, RunReport } from '../../../protocol/runs';
import { acceptMetadata } from '../../read/saved-metadata';
import { snapshotSchema } from '../../read/schema-snapshot';
import type { Connections } from '../../runtime/connections';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { objectReport } from '../../runtime/reports';
import { withRun, type Run } from '../../runtime/run';
import { sourcesNamed } from '../../runtime/selection';

export async function extract(request: JobRequests['extract'], context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const { sources, replications } = named(project, request.sources);
  const labelOf = ({ name }: Replication): string => (project.catalog.sources.has(name) ? `${name} (staging)` : name);
  const check = request.check === true;
  return withRun({ kind: 'extract', project, context, looksOnly: check, leavesNoTrace: check }, async (run) => {
    run.announce([...sources.map((source) => source.name), ...replications.map(labelOf)]);
    for (const source of sources)
      run.add(await extractSource(run, source, check).catch((error) => run.failure(source.name, error)));
    for (const replication of replications) {
      const label = labelOf(replication);
      run.add(await extractStaging(run, replication, label, check).catch((error) => run.failure(label, error)));
    }
    return run.report;
  });
}

/** A name that a source and a replication share takes both. */
function named(
  { catalog, analysis }: Project,
  names: string[],
): { sources: CatalogSource[]; replications: Replication[] } {
  if (analysis.replications.size === 0) return { sources: sourcesNamed(catalog, names), replications: [] };
  if (names.length === 0)
    return { sources: [...catalog.sources.values()], replications: [...analysis.replications.values()] };
  const found = names.map((name) => {
    const [sources, replications] = [selectorSources(catalog, name), selectorReplications(analysis, name)];
    if (sources.length + replications.length > 0) return { sources, replications };
    const known = [...new Set([...catalog.sources.keys(), ...catalog.replications.keys()])].join(', ');
    throw new Failure(`"${name}" names no source or replication. Use one of: ${known}.`);
  });
  return {
    sources: [...new Set(found.flatMap(({ sources }) => sources))],
    replications: [...new Set(found.flatMap(({ replications }) => replications))],
  };
}

async function extractSource(
  { project, connections, context }: Run,
  source: CatalogSource,
  check: boolean,
): Promise<ObjectReport> {
  const snapshot = await snapshotSchema(project, source, connections);
  const { metadata } = snapshot;
  const saved = project.saved.metadata.get(source.name);
  const report = {
    ...objectReport(source.name, 'succeeded'),
    read: metadata.objects.length,
    warnings: [...snapshot.live.values()].flatMap(({ unreadable }) => unreadable ?? []),
    changes: saved ? describeChanges(saved, metadata) : [],
  };
  if (check) return judged(project, report, source.name, source.name);
  await acceptMetadata(project, source, metadata, context.folder);
  return report;
}

/** Records the structure of a replication's staging tables. `label` names it in the report. */
async function extractStaging(
  { project, connections }: Run,
  replication: Replication,
  label: string,
  check: boolean,
): Promise<ObjectReport> {
  // Another replication's merge objects can be in this one's schema.
  const tables = [...project.analysis.replications.values()].flatMap((each) => each.tables);
  const metadata = stagingMetadata(await describeTarget(project, connections), { ...replication, tables });
  const name = stagingMetadataName(replication);
  const saved = project.saved.metadata.get(name);
  const report = { ...objectReport(label, 'succeeded'), read: metadata.objects.length };
  // A target that is yet to be filled, as in a fresh clone, says nothing against what was recorded from another.
  if (metadata.objects.length === 0) {
    return { ...report, warnings: [`The schema ${replication.schema} has no staging tables yet.`] };
  }
  report.changes = saved ? describeChanges(saved, metadata) : [];
  if (check) return judged(project, report, name, replication.name);
  await writeMetadata(project.folder, name, metadata);
  return report;
}

/** Fails the report unless the metadata stored under `name` is up to date. `source` is what to extract then. */
function judged({ saved }: Project, report: ObjectReport, name: string, source: string): ObjectReport {
  const isSaved = saved.metadata.has(name);
  if (isSaved && !report.changes?.length) return report;
  const file = metadataPath(name);
  const error = isSaved ? `Its structure has drifted from ${file}.` : `${file} is missing or can't be read.`;
  return { ...report, status: 'failed', error, failure: { code: 'extract-needed', source } };
}

async function describeTarget(project: Project, connections: Connections): Promise<SourceMetadata> {
  const target = project.target();
  if (!(await databaseExists(target))) return { kind: target.kind, objects: [] };
  return (await connections.inspect(target, (opened) => opened.describe())).metadata;
}
