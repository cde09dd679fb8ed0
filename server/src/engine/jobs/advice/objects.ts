import { hides } from '../../../catalog/model/masks';
import type { CatalogObject } from '../../../catalog/model/model';
import type { AdviceRequests, AdviceResults, ListedObject } from '../../../protocol/advice';
import { withConnections } from '../../runtime/connections';
import type { JobContext } from '../../runtime/context';
import { Project } from '../../runtime/project';
import { loadSettingsOf } from './load-settings';
import { survey } from './survey';

/** What the sources have, by their metadata files. Only a source without one is asked. */
export async function objects(
  { selectors }: AdviceRequests['objects'],
  context: JobContext,
): Promise<AdviceResults['objects']> {
  const project = await Project.open(context);
  const found = await withConnections(context, 'in-memory', (connections) =>
    survey(project, connections, selectors, ({ name }) => !project.saved.metadata.has(name)),
  );
  return { objects: found.objects.map(listing), errors: found.errors };
}

function listing(object: CatalogObject): ListedObject {
  const { name, source, metadata, enabled, level, table, fields } = object;
  return {
    name,
    source: source.name,
    kind: metadata.kind,
    estimatedRows: metadata.estimatedRows ?? null,
    listed: object.origins.layers.length > 0,
    enabled,
    level,
    schema: source.schema,
    table,
    ...loadSettingsOf(object),
    where: object.where?.text ?? null,
    loadGroup: object.loadGroup ?? null,
    disabledFields: fields.filter((field) => !field.enabled).map((field) => field.metadata.name),
    renamedFields: fields
      .filter((field) => field.enabled && field.column !== field.metadata.name)
      .map(({ metadata: { name: field }, column }) => ({ field, column })),
    maskedFields: fields.filter((field) => field.enabled && hides(field.mask)).map((field) => field.metadata.name),
  };
}
