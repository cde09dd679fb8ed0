import { selectReplicatedTables } from '../../../catalog/replications/select-replicated';
import type { Session } from '../../../db/common/session';
import type { ReplicationRequests, ReplicationResults, ReplicationStatus } from '../../../protocol/replications';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { withExistingState } from '../../state/existing-state';
import { listBackups } from './backups';
import { countWaiting, readDeployment } from './state';
import { readStatistics } from './statistics';

/** Deploys nothing, and does not wait for a merge. */
export async function replicationStatus(
  { selectors }: ReplicationRequests['replicationStatus'],
  context: JobContext,
): Promise<ReplicationResults['replicationStatus']> {
  const project = await Project.open(context);
  const names = selectReplicatedTables(project.analysis, selectors).map(({ name }) => name);
  const tables = await withExistingState(project.target(), context.signal, async (session) => {
    const found: ReplicationStatus[] = [];
    for (const name of names) found.push(await statusOf(session, name));
    return found;
  });
  return { tables: tables ?? names.map(notDeployed), ...project.place };
}

async function statusOf(session: Session, name: string): Promise<ReplicationStatus> {
  const deployment = await readDeployment(session, name);
  if (!deployment) return notDeployed(name);
  return {
    name,
    state: deployment.active ? 'active' : 'deactivated',
    waiting: deployment.active ? await countWaiting(session, deployment) : 0,
    merges: await readStatistics(session, name),
    backups: await listBackups(session, name),
  };
}

function notDeployed(name: string): ReplicationStatus {
  return { name, state: 'notDeployed', waiting: 0, merges: [], backups: [] };
}
