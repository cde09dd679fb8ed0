import type { CatalogObject } from '../../catalog/model';
import type { Session } from '../../db/session';
import type { Source } from '../../db/source';
import { Failure } from '../../protocol/failure';
import type { Profile } from '../../protocol/levels';
import { qualifiedName } from '../../sql/quote';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import type { LoadPlan } from '../load/plan';
import { RejectedRows } from '../load/rejected-rows';
import { Script } from '../load/script';
import { inspectTable } from '../load/target-table';
import { progressOf } from '../progress';
import type { Project } from '../project';
import { planSourceRead } from '../source-read';
import { withExistingState } from '../state/existing-state';
import { readProfile, writeProfile } from '../state/profiles';
import { lockTable, readTableState, type TableName } from '../state/tables';
import { loadedFields } from './enabled-fields';
import { forgetDisabled } from './forget-disabled';
import { measure } from './population';
import { stagedSubject, tableSubject } from './subjects';
import { takeProfile } from './take-profile';

export interface ProfileRequest {
  project: Project;
  context: JobContext;
  object: CatalogObject;
  name: TableName;
  exact: boolean;
  stored: Profile | undefined;
}

/** Profiles a managed object's table, with no need of its source, and stores the result. */
export async function profileTable(request: ProfileRequest): Promise<Profile> {
  const { project, context, object } = request;
  const taken = await withExistingState(project.target(), context.signal, async (session) => {
    await forgetDisabled(session, project, [object]);
    return session.transaction(() => profileLoaded(request, session));
  });
  if (taken) return taken;
  throw new Failure(`${object.name} has not been loaded into ${project.targetLabel()} yet. Load it first.`);
}

async function profileLoaded(request: ProfileRequest, session: Session): Promise<Profile | undefined> {
  const { project, object, name, exact, stored } = request;
  await lockTable(session, name, () => progressOf(request.context, object)('waiting', 0));
  const { lastLoad } = await readTableState(session, name);
  if (!lastLoad || !(await inspectTable(session, name))) return undefined;
  const wanted = loadedFields(project, object, lastLoad);
  const subject = await tableSubject(session, qualifiedName(name.schema, name.table), wanted);
  const taken = await takeProfile(session, await measure(session, subject), { exact, rejected: stored?.rejected ?? 0 });
  await writeProfile(session, name, taken);
  return taken;
}

/** Profiles a registered object's source. Only a load starts to keep one, as it records the level in the target. */
export async function profileSource(request: ProfileRequest): Promise<Profile> {
  const { project, context, object, stored } = request;
  const connections = new Connections(context.signal, 'in-memory');
  try {
    const plan = await planSourceRead(project, object.name, connections);
    return await connections.sources.use(plan.survey.endpoint, (source) =>
      connections.targets.use(project.target(), async (target) => {
        if (stored) await forgetDisabled(target, project, [plan.object]);
        return target.transaction(() => profileStaged(request, plan, source, target), { rollBack: !stored });
      }),
    );
  } finally {
    await connections.close();
  }
}

async function profileStaged(
  request: ProfileRequest,
  plan: LoadPlan,
  source: Source,
  target: Session,
): Promise<Profile> {
  const { name, exact, stored } = request;
  const progress = progressOf(request.context, request.object);
  const rejects = new RejectedRows('', plan.object.name, []);
  try {
    await lockTable(target, name, () => progress('waiting', 0));
    const { subject } = await stagedSubject({ source, script: new Script(target), plan, rejects, progress });
    const taken = await takeProfile(target, await measure(target, subject), { exact, rejected: rejects.count });
    // A demotion may have removed it while this waited for the lock.
    if (stored && (await readProfile(target, name))) await writeProfile(target, name, taken);
    return taken;
  } finally {
    rejects.discard();
  }
}
