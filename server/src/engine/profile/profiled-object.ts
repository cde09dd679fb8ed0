import type { CatalogObject } from '../../catalog/model';
import { Failure } from '../../protocol/failure';
import type { Project } from '../project';
import { oneObject, sourcesNamed } from '../selection';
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
  project.refuseErrors((about) => about.objects?.includes(object.name) === true);
  return { object, name: { schema: object.source.schema, table: object.table } };
}
