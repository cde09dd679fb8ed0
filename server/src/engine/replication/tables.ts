import { selectReplicatedTables, stagingMetadata, stagingMetadataName } from '../../catalog';
import type { ReplicatedTable } from '../../catalog/replication';
import { Failure } from '../../protocol/failure';
import type { ObjectReport } from '../../protocol/jobs';
import type { Connections } from '../connections';
import type { Project } from '../project';
import { objectReport } from '../run';
import { databaseExists } from '../../db/connect';

/** The selected tables, resolved against staging as it is now. One that a catalog error touches is refused. */
export async function findTables(
  project: Project,
  connections: Connections,
  selectors: string[],
): Promise<{ tables: ReplicatedTable[]; refused: ObjectReport[] }> {
  if (project.analysis.replications.size === 0) {
    throw new Failure('The catalog has no replication. Add one under "replications".');
  }
  const target = project.target();
  const described = databaseExists(target)
    ? (await connections.sources.use(target, (source) => source.describe())).metadata
    : { kind: target.kind, objects: [] };
  const live = [...project.analysis.replications.values()].map(
    (replication) => [stagingMetadataName(replication), stagingMetadata(described, replication)] as const,
  );
  const analysis = project.analyseWith(new Map(live));
  const errors = analysis.diagnostics.filter(({ severity }) => severity === 'error');
  const tables: ReplicatedTable[] = [];
  const refused: ObjectReport[] = [];
  for (const table of selectReplicatedTables(analysis, selectors)) {
    const own = errors.filter(
      ({ scope }) => scope.replication === table.replication && (scope.objects?.includes(table.name) ?? true),
    );
    if (own.length > 0) refused.push(objectReport(table.name, 'failed', project.describe(own)));
    else tables.push(table);
  }
  return { tables, refused };
}
