import { stagingMetadataName, type ReplicatedTable } from '../../../catalog/model/replication';
import { selectReplicatedTables } from '../../../catalog/replications/select-replicated';
import { stagingMetadata } from '../../../catalog/replications/staging';
import type { Session } from '../../../db/common/session';
import { databaseExists } from '../../../db/connect';
import { Failure } from '../../../protocol/failure';
import type { ReplicationRequests } from '../../../protocol/replications';
import type { ObjectReport, RunReport } from '../../../protocol/runs';
import type { Connections } from '../../runtime/connections';
import type { JobContext } from '../../runtime/context';
import { once } from '../../runtime/exactly-once';
import { Project } from '../../runtime/project';
import { objectReport } from '../../runtime/reports';
import { retrying } from '../../runtime/retry';
import { withRun, type Run } from '../../runtime/run';
import { objectUnit, performUnits, type WorkUnit } from '../../runtime/units';
import { mergeTable, type MergeJob } from './merge-table';
import { recordedMerge } from './recorded-merge';

export async function merge(request: ReplicationRequests['merge'], context: JobContext): Promise<RunReport> {
  const project = await Project.open(context);
  return withRun({ kind: 'merge', project, context, dryRun: request.dryRun }, async (run) => {
    await performUnits(run, await planMergeRun(request, run));
    return run.report;
  });
}

/** A unit for each table. */
export async function planMergeRun({ selectors, yes }: ReplicationRequests['merge'], run: Run): Promise<WorkUnit[]> {
  const { project, context, connections } = run;
  const retry = { context, name: project.target().name, firstContact: true };
  const { tables, refused } = await retrying(retry, () => findTables(project, connections, selectors));
  if (tables.length > 0) await run.begin(() => Promise.resolve(), { firstContact: false });
  run.announce([...refused, ...tables].map(({ name }) => name));
  for (const report of refused) run.add(report);
  return tables.map((table) => mergeUnit(project, table, { yes }));
}

/** Merges exactly once, whatever becomes of the connection. */
export function mergeUnit(project: Project, table: ReplicatedTable, options: Pick<MergeJob, 'yes' | 'now'>): WorkUnit {
  const target = project.target();
  return objectUnit(table.name, target, ({ context, connections, part, report: { runId, dryRun } }) => {
    const lookUp = (session: Session): Promise<ObjectReport | undefined> => recordedMerge(session, table, runId);
    // An attempt can also break off after its commit.
    let isRepeat = part?.isRepeat ?? false;
    const attempt = async (session: Session): Promise<ObjectReport> => {
      const recorded = isRepeat ? await lookUp(session) : undefined;
      isRepeat = !dryRun;
      return recorded ?? mergeTable({ project, connections, session, runId, dryRun, ...options }, table);
    };
    return once({ context, name: table.name, runId, target }, () => connections.targets.use(target, attempt), lookUp);
  });
}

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
  const described = (await databaseExists(target))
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
