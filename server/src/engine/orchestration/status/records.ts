/** What the target knows of how things stand. Its cost does not grow with the runs' history. */
import type { Session } from '../../../db/common/session';
import type { RunReport } from '../../../protocol/runs';
import { qualifiedName } from '../../../sql/quote';
import { countWaiting, readDeployment } from '../../jobs/replication/state';
import { lastMergeTime } from '../../jobs/replication/statistics';
import { measure } from '../../profiling/subject';
import type { Project } from '../../runtime/project';
import { readOutcomes, type StoredOutcome } from '../../state/outcomes';
import { readOwners, type StoredOwner } from '../../state/owners';
import { listRunning, PROCESS_ENDED, readStoredRuns } from '../../state/runs';
import { inspectTable } from '../../target/inspect-table';
import { settledRun } from '../temporal/liveness';

export interface Records {
  outcomes: StoredOutcome[];
  owners: StoredOwner[];
  /** Those whose process has ended, as failed, with the `progress` that they had got to. */
  dead: RunReport[];
  alive: RunReport[];
  /** By name, the replicated tables that are in place. */
  replicas: Map<string, { mergedAt?: Date; hasWaiting: boolean; rows: number | null }>;
}

export const NO_RECORDS: Records = { outcomes: [], owners: [], dead: [], alive: [], replicas: new Map() };

export async function readRecords(session: Session, project: Project): Promise<Records> {
  return {
    ...(await readUnended(session, project)),
    outcomes: await readOutcomes(session),
    owners: await readOwners(session),
    replicas: await readReplicas(session, project),
  };
}

/** Also ends the runs whose Temporal workflow has gone. */
export async function readUnended(session: Session, project: Project): Promise<Pick<Records, 'dead' | 'alive'>> {
  const ids = await listRunning(session);
  const found: Pick<Records, 'dead' | 'alive'> = { dead: [], alive: [] };
  const all = [...ids.alive, ...ids.dead];
  for (const stored of all.length > 0 ? await readStoredRuns(session, all) : []) {
    const run = stored.parentRunId === undefined ? await settledRun(project, session, stored) : stored;
    if (run.status !== 'running') continue;
    if (ids.dead.includes(run.runId)) found.dead.push({ ...run, status: 'failed', error: PROCESS_ENDED });
    else found.alive.push(run);
  }
  return found;
}

/** What a run that lost its process has left undone. */
export function undoneBy({ kind, batch, progress = [] }: RunReport): string[] {
  return kind === 'batch' ? [batch ?? ''] : progress.map(({ name }) => name);
}

async function readReplicas(session: Session, { analysis }: Project): Promise<Records['replicas']> {
  const replicas: Records['replicas'] = new Map();
  for (const { name, freshness, objects } of [...analysis.replications.values()].flatMap(({ tables }) => tables)) {
    const deployment = await readDeployment(session, name);
    if (!deployment?.active) continue;
    const { schema, name: table } = objects.table;
    const subject = { table: qualifiedName(schema, table), columns: [], values: [] };
    replicas.set(name, {
      mergedAt: await lastMergeTime(session, name),
      hasWaiting: freshness !== undefined && (await countWaiting(session, deployment)) > 0,
      rows: (await inspectTable(session, { schema, table }))?.isTable ? (await measure(session, subject)).rows : null,
    });
  }
  return replicas;
}
