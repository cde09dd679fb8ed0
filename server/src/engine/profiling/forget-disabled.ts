import type { CatalogObject } from '../../catalog/model/model';
import type { Session } from '../../db/common/session';
import { messageOf } from '../../protocol/failure';
import type { JobContext } from '../runtime/context';
import type { Project } from '../runtime/project';
import { withExistingState } from '../state/existing-state';
import { readProfiledFields, removeProfiledFields } from '../state/profiles';
import { enabledAmong, fieldsDigested, nameDigest } from './enabled-fields';

/**
 * Takes the fields that are disabled by now out of these objects' stored profiles and samples. It commits by itself, so
 * that they are gone whatever becomes of the load.
 */
export async function forgetDisabled(session: Session, project: Project, objects: CatalogObject[]): Promise<void> {
  const withRules = objects.filter(hasFieldRules);
  if (withRules.length === 0) return;
  const byTable = new Map(withRules.map((object) => [JSON.stringify([object.source.schema, object.table]), object]));
  for (const { schema, table, fields, excluded } of await readProfiledFields(session)) {
    const object = byTable.get(JSON.stringify([schema, table]));
    if (!object) continue;
    const enabled = enabledAmong(project, object, { fields, excluded: fieldsDigested(object, excluded) });
    const disabled = fields.filter((name) => !enabled.has(name));
    if (disabled.length > 0) await removeProfiledFields(session, { schema, table }, disabled, disabled.map(nameDigest));
  }
}

/** For a load that has nothing to read, and so no session. If the target is down too, the next load does it. */
export async function forgetDisabledAnew(
  project: Project,
  context: JobContext,
  objects: CatalogObject[],
): Promise<void> {
  if (!objects.some(hasFieldRules)) return;
  try {
    await withExistingState(project.target(), context.signal, (session) => forgetDisabled(session, project, objects));
  } catch (error) {
    context.emit({
      type: 'notice',
      message: `Stored profiles were not checked for disabled fields. ${messageOf(error)}`,
    });
  }
}

function hasFieldRules({ origins }: CatalogObject): boolean {
  return origins.fields.length > 0;
}
