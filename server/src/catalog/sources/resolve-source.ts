import { addToGroup } from '../../common/group-by';
import type { ObjectMetadata, SourceKind } from '../../db/common/metadata';
import { connectionKind } from '../connections/connection-text';
import type { SourceMetadata } from '../metadata/metadata';
import { indexOf } from '../metadata/object-index';
import type { Catalog, CatalogObject, CatalogSource } from '../model/model';
import type { Layer, SourceOrigins } from '../model/origins';
import { SOURCE_KEYS } from '../schema/schema';
import { readValue } from '../schema/values';
import { queryEntries, queryOf } from './queries';
import { resolveReferences, type ReferenceProblem } from './references';
import { resolveObject } from './resolve-object';
import { spreadMasks } from './spread-masks';
import type { UnchangedEntries } from './unchanged-entries';

export interface ResolvedSource {
  source: CatalogSource;
  origins: SourceOrigins;
  metadata?: SourceMetadata;
  /** Unknown where there is no metadata and a variable hides the connection. */
  kind?: SourceKind;
  objects: CatalogObject[];
  /** What each key under `objects` matches. Several objects for an exact name mean that it is ambiguous. */
  matches: Map<string, ObjectMetadata[]>;
  referenceProblems?: ReferenceProblem[];
}

export function resolveSource(
  catalog: Catalog,
  source: CatalogSource,
  origins: SourceOrigins,
  metadata: SourceMetadata | undefined,
  unchanged?: UnchangedEntries,
): ResolvedSource {
  const matches = new Map<string, ObjectMetadata[]>();
  if (!metadata) {
    const kind = connectionKind(catalog.connections.get(source.connection) ?? '');
    return { source, origins, kind, objects: [], matches };
  }
  const index = indexOf(metadata);
  const entries = new Map<ObjectMetadata, Layer[]>();
  // No glob takes an extension's object, or one that `kinds` leaves out. Once that is listed by name, globs add their
  // settings to it as to any other.
  const named = new Set(origins.layers.flatMap(({ kind, parts }) => (kind === 'exact' ? index.find(parts) : [])));
  const kinds: string[] | undefined = readValue(SOURCE_KEYS.kinds, origins.settings.get('kinds')?.value);
  const queries = new Map(queryEntries(origins).map((entry) => [entry.name, entry]));
  const isTaken = (object: ObjectMetadata): boolean => {
    if (object.kind === 'query') return queries.has(object.name);
    return (
      named.has(object) || (!object.ofExtension && (object.kind === 'file' || kinds?.includes(object.kind) !== false))
    );
  };
  for (const layer of origins.layers.filter(({ kind }) => kind !== 'defaults')) {
    const found = index.find(layer.parts).filter(isTaken);
    matches.set(layer.key.text, found);
    for (const object of found) addToGroup(entries, object, layer);
  }
  const defaults = origins.layers.filter(({ kind }) => kind === 'defaults');
  const { gone = [], goneObjects = [], goneKeys = [] } = metadata;
  const history = gone.length + goneObjects.length + goneKeys.length > 0 ? { gone, goneObjects, goneKeys } : undefined;
  const { byObject, problems } = resolveReferences(origins.references, metadata);
  const objects = metadata.objects.map((object) => {
    const own = entries.get(object);
    const layers = own ? [...defaults, ...own] : [];
    const resolved =
      unchanged?.objectFor(source, object, layers) ?? resolveObject(source, metadata.kind, object, layers);
    resolved.references = byObject.get(object) ?? resolved.references;
    const entry = object.kind === 'query' ? queries.get(object.name) : undefined;
    if (entry) resolved.query = queryOf(catalog, entry, metadata.kind);
    return history ? { ...resolved, history } : resolved;
  });
  const masked = spreadMasks(objects);
  return { source, origins, metadata, kind: metadata.kind, objects: masked, matches, referenceProblems: problems };
}
