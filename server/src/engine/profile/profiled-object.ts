import { sourceObjectsIn } from '../../catalog/diagnostic';
import type { CatalogObject } from '../../catalog/model';
import { Failure } from '../../protocol/failure';
import type { Level } from '../../protocol/levels';
import { levelsInForce } from '../levels/in-force';
import type { Project } from '../project';
import { oneObject, sourcesNamed } from '../selection';
import { withExistingState } from '../state/existing-state';
import type { TableName } from '../state/tables';

/** The object that a selector names in the saved metadata, and the name that its profile is kept under. */
export function profiledObject(project: Project, selector: string): { object: CatalogObject; name: TableName } {
  const [source, ...others] = sourcesNamed(project.catalog, [selector]);
  if (source && others.length === 0 && !project.saved.metadata.has(source.name)) {
    throw new Failure(
      `Source "${source.name}" has no metadata yet. Load it, or run "tidemark extract ${source.name}".`,
    );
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
