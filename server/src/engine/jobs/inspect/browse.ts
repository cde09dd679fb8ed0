import { entryName } from '../../../catalog/metadata/names';
import { stagingMetadataName } from '../../../catalog/model/replication';
import { knownStaging, stagingMetadata } from '../../../catalog/replications/staging';
import { databaseExists } from '../../../db/connect';
import type { JobRequests, JobResults } from '../../../protocol/jobs';
import { withConnections } from '../../runtime/connections';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';

/** Lists what a source or a replication that is not in the catalog yet could take, and writes nothing. */
export async function browse(request: JobRequests['browse'], context: JobContext): Promise<JobResults['browse']> {
  const project = await Project.open(context);
  const endpoint = 'connection' in request ? project.endpoint(request.connection) : project.target();
  const isAbsent = 'staging' in request && !(await databaseExists(endpoint));
  // With no object enabled, no file is scanned.
  const { metadata } = isAbsent
    ? { metadata: { kind: endpoint.kind, objects: [] } }
    : await withConnections(context, 'in-memory', (connections) =>
        connections.inspect(endpoint, (source) => source.describe({ sets: new Map(), settings: () => new Map() })),
      );
  if ('connection' in request) {
    const objects = metadata.objects.map((object) => ({
      key: entryName(object),
      label: [object.schema, object.name].filter(Boolean).join('.'),
      estimatedRows: object.estimatedRows,
    }));
    return { objects };
  }
  const { catalog, analysis } = project;
  const tables = [...analysis.replications.values()].flatMap((each) => each.tables);
  const place = { name: '', schema: request.staging };
  const found = new Map([[stagingMetadataName(place), stagingMetadata(metadata, { ...place, tables })]]);
  const staging = knownStaging(catalog, place, found, (source) => analysis.objects.get(source));
  return { objects: staging.tables.map(({ name }) => ({ key: entryName({ name }), label: name })) };
}
