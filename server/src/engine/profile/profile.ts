import type { CatalogObject } from '../../catalog/model';
import { Failure } from '../../protocol/failure';
import type { LevelRequests, LevelResults, Profile } from '../../protocol/levels';
import type { JobContext } from '../context';
import { cutText } from '../cut-text';
import { Project } from '../project';
import { withExistingState } from '../state/existing-state';
import { readProfile } from '../state/profiles';
import { enabledAmong } from './enabled-fields';
import { PROFILE_CHARACTERS } from './read-groups';
import { profileSource, profileTable } from './on-request';
import { levelOf, profiledObject } from './profiled-object';

export async function profile(
  request: LevelRequests['profile'],
  context: JobContext,
): Promise<LevelResults['profile']> {
  const project = await Project.open(context);
  const { object, name } = profiledObject(project, request.object);
  const place = { name: object.name, environment: project.environment, target: project.targetLabel() };
  const level = await levelOf(project, object, context.signal);
  if (level === 'addressed') {
    if (request.stored) return { ...place, profile: null };
    throw new Failure(
      `${object.name} is addressed, so it keeps no profile. Promote it with "tidemark level ${object.name} registered".`,
    );
  }
  const exact = request.exact === true;
  let found = await withExistingState(project.target(), context.signal, (session) => readProfile(session, name));
  if (!request.stored && (exact || !found)) {
    const take = level === 'managed' ? profileTable : profileSource;
    found = await take({ project, context, object, name, exact, stored: found });
  }
  return { ...place, profile: found ? presented(project, object, found) : null };
}

/** Without the fields that were disabled since it was taken, and with long values marked as cut. */
function presented(project: Project, object: CatalogObject, taken: Profile): Profile {
  const names = taken.fields.map(({ name }) => name);
  const enabled = enabledAmong(project, object, names);
  const cut = (value: string): string => cutText(value, PROFILE_CHARACTERS);
  const fields = taken.fields
    .filter(({ name }) => enabled.has(name))
    .map((field) => ({
      ...field,
      min: field.min && cut(field.min),
      max: field.max && cut(field.max),
      top: field.top.map(({ value, count }) => ({ value: cut(value), count })),
    }));
  return { ...taken, fields };
}
