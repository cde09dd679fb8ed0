import type { CatalogObject } from '../../../catalog/model/model';
import { cutText } from '../../../common/cut-text';
import { Failure } from '../../../protocol/failure';
import type { LevelRequests, LevelResults, Profile } from '../../../protocol/levels';
import { refuseUnmaskedCopy } from '../../masks/stored-masks';
import { enabledAmong, fieldsDigested } from '../../profiling/enabled-fields';
import { refuseUnmaskedProfile } from '../../profiling/profile-masks';
import { PROFILE_CHARACTERS } from '../../profiling/read-groups';
import { withSupportedTops } from '../../profiling/take-profile';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { objectReport, secondsSince } from '../../runtime/reports';
import { retrying } from '../../runtime/retry';
import { withRun } from '../../runtime/run';
import { withExistingState } from '../../state/existing-state';
import { readExcluded, readProfile } from '../../state/profiles';
import type { TableName } from '../../target/inspect-table';
import { profileSource, profileTable, type ProfileRequest } from './on-request';
import { levelOf, profiledObject } from './profiled-object';

export async function profile(
  request: LevelRequests['profile'],
  context: JobContext,
): Promise<LevelResults['profile']> {
  const project = await Project.open(context);
  const { object, name } = profiledObject(project, request.object);
  const place = { name: object.name, ...project.place };
  const retry = { context, name: object.name, firstContact: true };
  const level = await retrying(retry, () => levelOf(project, object, context.signal));
  if (level === 'addressed') {
    if (request.stored) return { ...place, profile: null };
    throw new Failure(`${object.name} is addressed, so it keeps no profile. Make it registered.`, {
      detail: { code: 'level-change-needed', object: object.name, level: 'registered' },
    });
  }
  const exact = request.exact === true;
  let found = await retrying(retry, () => storedProfile(project, object, name, context.signal));
  if (!request.stored && (exact || !found)) {
    const take = level === 'managed' ? profileTable : profileSource;
    const wanted = { object, name, exact, stored: found };
    // Taking a profile is a run; showing the stored one is not.
    found = await withRun({ kind: 'profile', project, context, looksOnly: true }, (run) =>
      takeInRun(take, { ...wanted, run }),
    );
  }
  return { ...place, profile: found ? withValuesCut(withSupportedTops(found)) : null };
}

/** Without the fields that were disabled since it was taken. */
function storedProfile(
  project: Project,
  object: CatalogObject,
  name: TableName,
  signal: AbortSignal,
): Promise<Profile | undefined> {
  return withExistingState(project.target(), signal, async (session) => {
    await refuseUnmaskedCopy(session, object);
    await refuseUnmaskedProfile(session, project, object);
    const stored = await readProfile(session, name);
    if (!stored) return undefined;
    const excluded = fieldsDigested(object, await readExcluded(session, name));
    const held = { fields: stored.fields.map((field) => field.name), excluded };
    const enabled = enabledAmong(project, object, held);
    return { ...stored, fields: stored.fields.filter((field) => enabled.has(field.name)) };
  });
}

async function takeInRun(take: typeof profileTable, request: ProfileRequest): Promise<Profile> {
  const {
    run,
    object: { name },
  } = request;
  const started = performance.now();
  run.announce([name]);
  const taken = await run.attempt(name, () =>
    retrying({ context: run.context, name, firstContact: true }, () => take(request)),
  );
  run.report.objects.push({
    ...objectReport(name, 'succeeded'),
    read: taken.sampledRows,
    seconds: secondsSince(started),
  });
  return taken;
}

function withValuesCut(taken: Profile): Profile {
  const cut = (value: string): string => cutText(value, PROFILE_CHARACTERS);
  const fields = taken.fields.map((field) => ({
    ...field,
    min: field.min && cut(field.min),
    max: field.max && cut(field.max),
    top: field.top.map(({ value, count }) => ({ value: cut(value), count })),
  }));
  return { ...taken, fields };
}
