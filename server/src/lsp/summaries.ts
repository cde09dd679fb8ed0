/** What the editor's views are told of a catalog. A connection's text may hold a password, so it is never among it. */
import { catalogVariables } from '../catalog/connections/catalog-variables';
import type { Diagnostic } from '../catalog/diagnostics/diagnostic';
import type { SourceMetadata } from '../catalog/metadata/metadata';
import { entryName } from '../catalog/metadata/names';
import type { CatalogObject, CatalogSource } from '../catalog/model/model';
import { positionOf } from '../catalog/yaml/positions';
import { entryOf, type Entry, type Path } from '../catalog/yaml/tree';
import { addToGroup } from '../common/group-by';
import { objectLabel } from '../language/grid/catalog-grid';
import { fieldDrift, objectDrift, sourceDrift } from '../language/grid/drift-mark';
import { replicationSummary } from '../language/grid/replication-summary';
import { replicationNamed } from '../language/staging';
import type {
  CatalogSummary,
  FieldSummary,
  ObjectSummary,
  ParamsOf,
  Problem,
  ResultOf,
  SourceSummary,
} from '../protocol/catalogs';
import type { Snapshot } from './catalog-folder';
import { batchSummaries, workspaceSummaries } from './workspace-summaries';

export function catalogSummary(snapshot: Snapshot): Omit<CatalogSummary, 'folder' | 'environments'> {
  const { catalog, objects, metadata, diagnostics, problems } = snapshot;
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  return {
    files: [...catalog.documents.keys()],
    variables: catalogVariables(catalog),
    connections: [...catalog.connections.keys()],
    templates: [...catalog.templates.keys()],
    notifications: [...catalog.origins.notifications.keys()],
    target: catalog.target,
    levels: catalog.levels,
    errors: errors.length + problems.length,
    warnings: diagnostics.filter(({ severity }) => severity === 'warning').length,
    sources: [...catalog.sources.values()].map((source) => ({
      ...sourceSummary(source, objects.get(source.name), errors),
      drift: sourceDrift(metadata.get(source.name)),
    })),
    replications: [...catalog.replications.keys()]
      .flatMap((name) => replicationNamed(snapshot, name) ?? [])
      .map((resolved) => replicationSummary(resolved, diagnostics)),
    workspaces: workspaceSummaries(snapshot),
    batches: batchSummaries(snapshot, new Date()),
  };
}

function sourceSummary(
  { name, connection }: CatalogSource,
  objects: CatalogObject[] | undefined,
  errors: Diagnostic[],
): SourceSummary {
  return {
    name,
    selector: entryName({ name }),
    connection,
    errors: errors.filter(({ scope }) => scope.source === name || scope.connection === connection).length,
    objects: objects && { total: objects.length, enabled: objects.filter(({ enabled }) => enabled).length },
  };
}

export function objectSummaries({ objects, diagnostics, metadata }: Snapshot, source: string): ObjectSummary[] {
  const problems = problemsByObject(diagnostics, source);
  return (objects.get(source) ?? []).map((object) => ({
    ...objectSummary(object, problems.get(object.name)),
    drift: objectDrift(metadata.get(source), object),
  }));
}

function objectSummary(object: CatalogObject, problems: Problem[] = []): ObjectSummary {
  const { kind, estimatedRows, comment } = object.metadata;
  return {
    name: object.name,
    label: objectLabel(object),
    kind,
    enabled: object.enabled,
    level: object.level,
    levelIsDefault: object.levelIsDefault,
    mergeStrategy: object.mergeStrategy,
    table: `${object.source.schema}.${object.table}`,
    watermark: object.watermark?.field,
    problems,
    estimatedRows,
    description: object.description ?? comment,
  };
}

export function fieldSummaries(object: CatalogObject, source: SourceMetadata | undefined): FieldSummary[] {
  const { fields, key, watermark } = object;
  return fields.map(({ metadata, enabled, description }) => ({
    name: metadata.name,
    type: metadata.type,
    enabled,
    key: key.includes(metadata.name),
    watermark: watermark?.field === metadata.name,
    description: description ?? metadata.comment,
    drift: fieldDrift(source, object, metadata.name),
  }));
}

export function disabledFields({ objects }: Snapshot): ResultOf<'tidemark/disabledFields'> {
  const loaded = [...objects.values()].flat().filter(({ enabled }) => enabled);
  return loaded.flatMap(({ source, name, fields }) =>
    fields.flatMap(({ enabled, metadata }) =>
      enabled ? [] : { source: source.name, object: name, field: metadata.name },
    ),
  );
}

/** The errors and warnings of a source, by the full name of each object that they touch. */
function problemsByObject(diagnostics: Diagnostic[], source: string): Map<string, Problem[]> {
  const problems = new Map<string, Problem[]>();
  for (const { scope, severity, message } of diagnostics) {
    if (scope.source !== source || severity === 'hint') continue;
    for (const name of scope.objects ?? []) addToGroup(problems, name, { severity, message });
  }
  return problems;
}

/** Where a part is written, or failing that the nearest thing above it. */
export function placeOf({ catalog, objects }: Snapshot, part: ParamsOf<'tidemark/place'>): ResultOf<'tidemark/place'> {
  const object = objects.get(part.source)?.find(({ name }) => name === part.object);
  const [fieldEntry] = object?.fields.find(({ metadata }) => metadata.name === part.field)?.origins?.values() ?? [];
  const key = (fieldEntry ?? object?.origins.layers.at(-1) ?? catalog.origins.sources.get(part.source))?.key;
  return key ? { file: key.file, ...positionOf(catalog, key) } : null;
}

export function keyPlaceOf({ catalog }: Snapshot, [top = '', ...rest]: Path): ResultOf<'tidemark/keyPlace'> {
  const entries = [...catalog.documents.values()].map(({ root }) =>
    rest.reduce<Entry | undefined>((entry, key) => entryOf(entry?.value, key), entryOf(root, top)),
  );
  const key = entries.find(Boolean)?.key;
  return key ? { file: key.file, ...positionOf(catalog, key) } : null;
}
