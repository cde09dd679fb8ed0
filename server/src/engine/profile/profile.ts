import type { CatalogObject } from '../../catalog/model';
import { Failure } from '../../protocol/failure';
import type { LevelRequests, LevelResults, Profile } from '../../protocol/levels';
import type { JobContext } from '../context';
import { cutText } from '../cut-text';
import { Project } from '../project';
import { retrying } from '../retry/retrying';
import { objectReport, Run, secondsSince } from '../run';
import { withExistingState } from '../state/existing-state';
import { readExcluded, readProfile } from '../state/profiles';
import type { TableName } from '../state/tables';
import { enabledAmong, fieldsDigested } from './enabled-fields';
import { PROFILE_CHARACTERS } from './read-groups';
import { profileSource, profileTable, type ProfileRequest } from './on-request';
import { levelOf, profiledObject } from './profiled-object';
import { withSupportedTops } from './top-values';

export async function profile(
  request: LevelRequests['profile'],
  context: JobContext,
): Promise<LevelResults['profile']> {
  const project = await Project.open(context);
  const { object, name } = profiledObject(project, request.object);
  const place = { name: object.name, environment: project.environment, target: project.targetLabel() };
  const retry = { context, name: object.name, firstContact: true };
  const level = await retrying(retry, () => levelOf(project, object, context.signal));
  if (level === 'addressed') {
    if (request.stored) return { ...place, profile: null };
    throw new Failure(
      `${object.name} is addressed, so it keeps no profile. Promote it with "tidemark level ${object.name} registered".`,
    );
  }
  const exact = request.exact === true;
  let found = await retrying(retry, () => storedProfile(project, object, name, context.signal));
  if (!request.stored && (exact || !found)) {
    const take = level === 'managed' ? profileTable : profileSource;
    found = await takeAsRun(take, { project, context, object, name, exact, stored: found });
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
    const stored = await readProfile(session, name);
    if (!stored) return undefined;
    const excluded = fieldsDigested(object, await readExcluded(session, name));
    const held = { fields: stored.fields.map((field) => field.name), excluded };
    const enabled = enabledAmong(project, object, held);
    return { ...stored, fields: stored.fields.filter((field) => enabled.has(field.name)) };
  });
}

/** Taking a profile is a run; showing the stored one is not. */
async function takeAsRun(take: typeof profileTable, request: ProfileRequest): Promise<Profile> {
  const { project, context, object } = request;
  const run = new Run('profile', project, context);
  const started = performance.now();
  run.announce([object.name]);
  try {
    const taken = await retrying({ context, name: object.name, firstContact: true }, () => take(request));
    const seconds = secondsSince(started);
    run.report.objects.push({ ...objectReport(object.name, 'succeeded'), read: taken.sampledRows, seconds });
    return taken;
  } catch (error) {
    run.report.objects.push(run.failure(object.name, error));
    throw error;
  } finally {
    run.finish();
    await run.recordInHistory();
  }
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
