import { compareMetadata, describeDrift } from '../catalog/drift';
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
  const { metadata } = await surveySource(project, source, connections);
  const before = project.saved.metadata.get(source.name);
  await writeMetadata(context.folder, source.name, metadata);
  return {
    ...objectReport(source.name, 'succeeded'),
    read: metadata.objects.length,
    changes: before ? compareMetadata(before, metadata).map(describeDrift) : [],
  };
}
