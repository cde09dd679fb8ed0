import { DatabaseFailure } from '../../../db/common/database-failure';
import type { NameInSchema } from '../../../db/common/metadata';
import type { Script } from '../../target/script';
import { backUp } from './backups';
import { nameOf } from './definition';
import { dropObjects } from './objects';
import { requireStagingOwner } from './privileges';
import { countWaiting, type Deployment } from './state';
import { needsUpgrade, upgradeStorage } from './upgrade';

/** Within the caller's transaction and under the table's lock. Answers with the backup, if there was a table to copy. */
export async function deactivateTable(
  script: Script,
  deployment: Deployment,
  now = new Date(),
): Promise<NameInSchema | undefined> {
  await requireStagingOwner(script.session, deployment.definition);
  if (await needsUpgrade(script, deployment)) await upgradeStorage(script, deployment);
  await mergeWhatWaits(script, deployment);
  const backup = await backUp(script, deployment, now);
  await dropObjects(script, deployment);
  return backup;
}

/** A table that cannot be merged can still be deactivated: a reactivation takes its records from staging again. */
async function mergeWhatWaits(script: Script, deployment: Deployment): Promise<void> {
  const { session } = script;
  await session.query('savepoint last_merge');
  try {
    if ((await countWaiting(session, deployment)) > 0)
      await script.run(`call ${nameOf(deployment.definition.objects.task)}()`);
  } catch (error) {
    if (!(error instanceof DatabaseFailure)) throw error;
    await session.query('rollback to savepoint last_merge');
  }
}
