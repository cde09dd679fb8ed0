import { describeDrift } from '../catalog/drift';
import { entryRelyingOn, goneOf, withHistory } from '../catalog/gone-fields';
import type { GoneField, SourceMetadata } from '../catalog/metadata';
import type { CatalogSource } from '../catalog/model';
import { writeMetadata } from '../folder/metadata-store';
import type { JobRequests, ObjectReport, RunReport } from '../protocol/jobs';
import { Connections } from './connections';
import type { JobContext } from './context';
import { Project } from './project';
import { objectReport, Run } from './run';
import { sourcesNamed } from './selection';
import { surveySource } from './survey';

export async function extract(request: JobRequests['extract'], context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  const sources = sourcesNamed(project.catalog, request.sources);
  const run = new Run('extract', project, context);
  const connections = new Connections(context.signal);
  run.announce(sources.map((source) => source.name));
  for (const source of sources) {
    run.add(await extractSource(project, source, connections, context).catch((e) => run.failure(source.name, e)));
  }
  await connections.close();
  run.finish();
  await run.recordInHistory();
  return run.report;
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
  await writeMetadata(folder, source.name, { ...metadata, gone: stillReliedOn(project, source, metadata) });
  return metadata;
}

function stillReliedOn(project: Project, { name }: CatalogSource, metadata: SourceMetadata): GoneField[] {
  if (!metadata.gone?.length) return [];
  const objects = project.analyseWith(new Map([[name, metadata]])).objects.get(name) ?? [];
  return objects.flatMap((object) => goneOf(metadata, object.metadata).filter((gone) => entryRelyingOn(object, gone)));
}
