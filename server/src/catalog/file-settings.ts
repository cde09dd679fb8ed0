/** What the catalog says about files before they have been read, which is what decides how they are read. */
import { isFileSet } from './file-sets';
import type { FieldMetadata, ObjectMetadata } from './metadata';
import type { Catalog, CatalogObject, CatalogSource } from './model';
import { partText } from './name-pattern';
import { resolveSource } from './resolve-source';

/** The settings that objects of these names would get. */
export function resolveFileObjects(catalog: Catalog, source: CatalogSource, names: string[]): CatalogObject[] {
  const origins = catalog.origins.sources.get(source.name);
  const objects = names.map((name): ObjectMetadata => ({ name, kind: 'file', fields: [] }));
  return origins ? resolveSource(catalog, source, origins, { kind: 'csv', objects }).objects : [];
}

/** By name, the patterns of the exact entries that have the option `files`. */
export function declaredFileSets(catalog: Catalog, source: CatalogSource): Map<string, string[]> {
  const layers = catalog.origins.sources.get(source.name)?.layers ?? [];
  const names = layers.flatMap(({ kind, parts }) =>
    kind === 'exact' && parts.length === 1 ? parts.map(partText) : [],
  );
  const sets = resolveFileObjects(catalog, source, [...new Set(names)]).filter(isFileSet);
  return new Map(sets.map(({ metadata, options }) => [metadata.name, [options.files ?? []].flat()]));
}

/** Stand-ins for columns of which only the headings are known. */
export function untypedFields(names: string[]): FieldMetadata[] {
  return names.map((name) => ({ name, type: 'text', targetType: 'text', nullable: true }));
}
