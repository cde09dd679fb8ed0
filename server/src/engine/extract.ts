import { describeDrift } from '../catalog/drift';
import { entryRelyingOn, goneOf, withHistory } from '../catalog/gone-fields';
import type { SourceHistory, SourceMetadata } from '../catalog/metadata';
import type { CatalogSource } from '../catalog/model';
import type { Replication } from '../catalog/replication';
import { selectorReplications } from '../catalog/select-replicated';
import { selectorSources } from '../catalog/selectors';
import { filtersOf, namesField, namesObject } from '../catalog/workspace-history';
import { writeMetadata } from '../folder/metadata-store';
import { Failure } from '../protocol/failure';
import type { JobRequests, ObjectReport, RunReport } from '../protocol/jobs';
import { Connections } from './connections';
import type { JobContext } from './context';
import { extractStaging } from './extract-staging';
import { Project } from './project';
import { objectReport, Run } from './run';
import { sourcesNamed } from './selection';
import { surveySource } from './survey';

export async function extract(request: JobRequests['extract'], context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const { sources, replications } = named(project, request.sources);
  const labelOf = ({ name }: Replication): string => (project.catalog.sources.has(name) ? `${name} (staging)` : name);
  const run = new Run('extract', project, context);
  const connections = new Connections(context.signal, 'yes', context);
  run.announce([...sources.map((source) => source.name), ...replications.map(labelOf)]);
  for (const source of sources) {
    run.add(await extractSource(project, source, connections, context).catch((e) => run.failure(source.name, e)));
  }
  for (const replication of replications) {
    const label = labelOf(replication);
    run.add(await extractStaging(project, replication, label, connections).catch((e) => run.failure(label, e)));
  }
  await connections.close();
  run.finish();
  await run.recordInHistory();
  return run.report;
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
  project: Project,
  source: CatalogSource,
  connections: Connections,
  context: JobContext,
): Promise<ObjectReport> {
  const survey = await surveySource(project, source, connections);
  const metadata = await acceptMetadata(project, source, survey.metadata, context.folder);
  return {
    ...objectReport(source.name, 'succeeded'),
    read: metadata.objects.length,
    warnings: [...survey.live.values()].flatMap(({ unreadable }) => unreadable ?? []),
    changes: metadata.drift?.map(describeDrift) ?? [],
  };
}

/** Rewrites the source's metadata file, and answers with its content and how that drifted. */
export async function acceptMetadata(
  project: Project,
  source: CatalogSource,
  live: SourceMetadata,
  folder: string,
): Promise<SourceMetadata> {
  const metadata = withHistory(project.saved.metadata.get(source.name), live);
  await writeMetadata(folder, source.name, { ...metadata, ...stillReliedOn(project, source, metadata) });
  return metadata;
}

function stillReliedOn(project: Project, { name }: CatalogSource, metadata: SourceMetadata): SourceHistory {
  if (!metadata.gone?.length && !metadata.goneObjects?.length) return {};
  const objects = project.analyseWith(new Map([[name, metadata]])).objects.get(name) ?? [];
  const filters = filtersOf(project.catalog);
  return {
    gone: objects.flatMap((object) =>
      goneOf(metadata, object.metadata).filter((gone) => entryRelyingOn(object, gone) ?? namesField(filters, gone)),
    ),
    goneObjects: metadata.goneObjects?.filter((gone) => namesObject(filters, gone)),
  };
}
