import type { Session } from '../../../db/common/session';
import { privateNames } from '../../state/replicas';
import type { Definition } from './definition';

export { privateNames, replicaLock } from '../../state/replicas';

/** What the target records of one replicated table. It outlives a deactivation, as do the deleted keys' versions. */
export interface Deployment {
  id: number;
  name: string;
  active: boolean;
  /** Clean-up or somebody else has removed rows from staging, which is therefore no longer the whole history. */
  cleaned: boolean;
  definition: Definition;
}

export async function readDeployment(session: Session, name: string): Promise<Deployment | undefined> {
  const { rows } = await session.query<{ found: string }>(
    `select json_build_object('id', id, 'name', name, 'active', active, 'cleaned', cleaned, 'definition', definition)
       as found from _tidemark.replicas where name = $1`,
    [name],
  );
  return rows[0] && (JSON.parse(rows[0].found) as Deployment);
}

/** The sequences by which a merge counts what its one statement does. */
export function countersOf(id: number): string[] {
  const { inserts, deletes, ties } = privateNames(id);
  return [inserts, deletes, ties];
}

export async function countWaiting(session: Session, deployment: Deployment): Promise<number> {
  const { rows } = await session.query(`select count(*) as waiting from ${privateNames(deployment.id).queue}`);
  return Number(rows[0]?.waiting);
}
