/** What the editor's views are told of a catalog. A connection's text may hold a password, so it is never among it. */
import type { CatalogObject } from '../catalog/model';
import { entryName } from '../catalog/names';
import { variableNames } from '../catalog/variables';
import type { CatalogSummary, FieldSummary, ObjectSummary, SourceSummary } from '../protocol/catalogs';
import type { Snapshot } from './catalog-folder';

export function catalogSummary({
  catalog,
  objects,
  diagnostics,
  problems,
}: Snapshot): Omit<CatalogSummary, 'folder' | 'environments'> {
  const texts = [...catalog.connections.values(), ...catalog.parameters.values()].flat();
  return {
    files: [...catalog.documents.keys()],
    variables: [...new Set(texts.flatMap(variableNames))].sort(),
    errors: diagnostics.filter(({ severity }) => severity === 'error').length + problems.length,
    sources: [...catalog.sources.keys()].map((name) => sourceSummary(name, objects.get(name))),
  };
}

function sourceSummary(name: string, objects: CatalogObject[] | undefined): SourceSummary {
  return {
    name,
    selector: entryName({ name }),
    objects: objects && { total: objects.length, enabled: objects.filter(({ enabled }) => enabled).length },
  };
}

export function objectSummary(object: CatalogObject): ObjectSummary {
  const { schema, name, kind, estimatedRows, comment } = object.metadata;
  return {
    name: object.name,
    label: schema === undefined ? name : `${schema}.${name}`,
    kind,
    enabled: object.enabled,
    mergeStrategy: object.mergeStrategy,
    table: `${object.source.schema}.${object.table}`,
    estimatedRows,
    description: object.description ?? comment,
  };
}

export function fieldSummaries({ fields, key, watermark }: CatalogObject): FieldSummary[] {
  return fields.map(({ metadata, enabled, description }) => ({
    name: metadata.name,
    type: metadata.type,
    enabled,
    key: key.includes(metadata.name),
    watermark: watermark?.field === metadata.name,
    description: description ?? metadata.comment,
  }));
}
