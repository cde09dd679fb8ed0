import type { CatalogObject } from '../../../catalog/model/model';
import type { Session } from '../../../db/common/session';
import type { Source } from '../../../db/common/source';
import { Failure } from '../../../protocol/failure';
import type { Profile } from '../../../protocol/levels';
import { qualifiedName } from '../../../sql/quote';
import { refuseLostMasks } from '../../masks/lost-masks';
import { remaskedColumns } from '../../masks/stored-masks';
import { loadedFields } from '../../profiling/enabled-fields';
import { forgetDisabled } from '../../profiling/forget-disabled';
import { measure, stagedSubject, tableSubject } from '../../profiling/subject';
import { takeProfile } from '../../profiling/take-profile';
import type { LoadPlan } from '../../read/plan';
import { planSourceRead } from '../../read/plan-work';
import { RejectedRows } from '../../read/rejected-rows';
import type { Run } from '../../runtime/run';
import { withExistingState } from '../../state/existing-state';
import { refuseOtherTableName } from '../../state/former-table';
import { readProfile, readProfiledMasks, writeProfile } from '../../state/profiles';
import { endColumnOf, lockTable, readTableState } from '../../state/tables';
import { inspectTable, type TableName } from '../../target/inspect-table';
import { Script } from '../../target/script';

export interface ProfileRequest {
  run: Run;
  object: CatalogObject;
  name: TableName;
  exact: boolean;
  stored: Profile | undefined;
}

/** Profiles a managed object's table, with no need of its source, and stores the result. */
export async function profileTable(request: ProfileRequest): Promise<Profile> {
  const { object } = request;
  const { project, context } = request.run;
  const taken = await withExistingState(project.target(), context.signal, async (session) => {
    await forgetDisabled(session, project, [object]);
    const profile = await session.transaction(() => profileLoaded(request, session));
    if (!profile) await refuseOtherTableName(session, object);
    return profile;
  });
  if (taken) return taken;
  throw new Failure(`${object.name} has not been loaded into ${project.targetLabel()} yet. Load it first.`);
}

async function profileLoaded(request: ProfileRequest, session: Session): Promise<Profile | undefined> {
  const { run, object, name, exact, stored } = request;
  await lockTable(session, name, () => run.progressOf(object)('waiting', 0));
  const { lastLoad } = await readTableState(session, name);
  const table = await inspectTable(session, name);
  if (!lastLoad || !table) return undefined;
  const wanted = loadedFields(run.project, object, lastLoad);
  const subject = await tableSubject(session, qualifiedName(name.schema, name.table), wanted);
  const taken = await takeProfile(session, await measure(session, { ...subject, end: endColumnOf(lastLoad, table) }), {
    exact,
    rejected: stored?.rejected ?? 0,
  });
  await writeProfile(session, name, taken);
  return taken;
}

/** Profiles a registered object's source. Only a load starts to keep one, as it records the level in the target. */
export async function profileSource(request: ProfileRequest): Promise<Profile> {
  const { run, object, stored } = request;
  const { project, connections } = run;
  const plan = await planSourceRead(project, object.name, connections);
  return connections.between(plan.snapshot.endpoint, project.target(), async (source, target) => {
    if (stored) await forgetDisabled(target, project, [plan.object]);
    return target.transaction(() => profileStaged(request, plan, source, target), { rollBack: !stored });
  });
}

async function profileStaged(
  request: ProfileRequest,
  plan: LoadPlan,
  source: Source,
  target: Session,
): Promise<Profile> {
  const { name, exact, stored } = request;
  const progress = request.run.progressOf(request.object);
  const rejects = new RejectedRows('', plan.object.name, []);
  try {
    await lockTable(target, name, () => progress('waiting', 0));
    const masks = stored && (await readProfiledMasks(target, name))?.masks;
    refuseLostMasks(plan.object, masks, plan.peers);
    const remasked = remaskedColumns(Object.keys(masks ?? {}), masks, plan.shape.masks);
    const { subject } = await stagedSubject({ source, script: new Script(target), plan, rejects, progress });
    const taken = await takeProfile(target, await measure(target, subject), { exact, rejected: rejects.count });
    // A demotion may have removed it while this waited for the lock.
    if (stored && (await readProfile(target, name))) await writeProfile(target, name, taken, remasked);
    return taken;
  } finally {
    rejects.discard();
  }
}
