import { sourceObjectsIn } from '../../../catalog/diagnostics/diagnostic';
import type { CatalogObject } from '../../../catalog/model/model';
import { Failure } from '../../../protocol/failure';
import type { Level } from '../../../protocol/levels';
import type { Project } from '../../runtime/project';
import { oneObject, sourcesNamed } from '../../runtime/selection';
import { withExistingState } from '../../state/existing-state';
import { levelsInForce } from '../../state/levels';
import type { TableName } from '../../target/inspect-table';

/** The object that a selector names in the saved metadata, and the name that its profile is kept under. */
export function profiledObject(project: Project, selector: string): { object: CatalogObject; name: TableName } {
  const [source, ...others] = sourcesNamed(project.catalog, [selector]);
  if (source && others.length === 0 && !project.saved.metadata.has(source.name)) {
    throw new Failure(`Source "${source.name}" has no metadata yet, which a load or an extraction brings.`, {
      detail: { code: 'extract-needed', source: source.name },
    });
  }
  const object = oneObject(project.analysis, selector);
  // An error may be an exclusion that no longer holds.
  project.refuseErrors((about) => sourceObjectsIn(about).includes(object.name));
  return { object, name: { schema: object.source.schema, table: object.table } };
}

/** The catalog's level can differ from the target's: after a new default, or a change that was only typed. */
export async function levelOf(project: Project, object: CatalogObject, signal: AbortSignal): Promise<Level> {
  const levels = await withExistingState(project.target(), signal, (session) => levelsInForce(session, [object]));
  return levels?.get(object.name) ?? object.level;
}
