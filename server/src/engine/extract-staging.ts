import { stagingMetadata, stagingMetadataName } from '../catalog';
import { compareMetadata, describeDrift } from '../catalog/drift';
import type { SourceMetadata } from '../catalog/metadata';
import type { Replication } from '../catalog/replication';
import { databaseExists } from '../db/connect';
import { writeMetadata } from '../folder/metadata-store';
import type { ObjectReport } from '../protocol/jobs';
import type { Connections } from './connections';
import type { Project } from './project';
import { objectReport } from './run';

/** Records the structure of a replication's staging tables. `label` names it in the report. */
export async function extractStaging(
  project: Project,
  replication: Replication,
  label: string,
  connections: Connections,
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
  await writeMetadata(project.folder, name, metadata);
  return { ...report, changes: saved ? compareMetadata(saved, metadata).map(describeDrift) : [] };
}

async function describeTarget(project: Project, connections: Connections): Promise<SourceMetadata> {
  const target = project.target();
  if (!databaseExists(target)) return { kind: target.kind, objects: [] };
  return (await connections.survey(target, (opened) => opened.describe())).metadata;
}
