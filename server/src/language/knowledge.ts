import type { SourceMetadata } from '../catalog/metadata/metadata';
import { indexOf } from '../catalog/metadata/object-index';
import type { Analysis, Catalog, CatalogObject } from '../catalog/model/model';
import { parseName } from '../common/name-pattern';
import type { ObjectMetadata } from '../db/common/metadata';
import type { Site } from './sites';

/** What the files say, before any check has run. */
export interface Knowledge {
  catalog: Catalog;
  metadata: ReadonlyMap<string, SourceMetadata>;
}

export type Analysed = Knowledge & Pick<Analysis, 'objects'>;

export interface Replacement {
  start: number;
  end: number;
  text: string;
}

const resolved = new WeakMap<CatalogObject[], Map<ObjectMetadata, CatalogObject>>();

export function metadataAt({ metadata }: Knowledge, { within }: Site): SourceMetadata | undefined {
  return within.source === undefined ? undefined : metadata.get(within.source);
}

/** The objects that a setting applies to: those of its entry, or under `defaults` those of every entry. */
export function objectsAt(knowledge: Knowledge, site: Site): ObjectMetadata[] {
  const metadata = metadataAt(knowledge, site);
  if (!metadata) return [];
  const { source = '', object } = site.within;
  const index = indexOf(metadata);
  if (object !== undefined) return index.find(parseName(object) ?? []);
  const layers = knowledge.catalog.origins.sources.get(source)?.layers ?? [];
  const listed = new Set(layers.flatMap(({ parts }) => index.find(parts)));
  return listed.size > 0 ? [...listed] : metadata.objects;
}

/** The same objects, with their effective settings. */
export function resolvedAt(analysed: Analysed, site: Site): CatalogObject[] {
  const all = analysed.objects.get(site.within.source ?? '') ?? [];
  const byMetadata = resolved.get(all) ?? new Map(all.map((object) => [object.metadata, object]));
  resolved.set(all, byMetadata);
  const { object: entry } = site.within;
  // A glob passes over some of the objects that its name fits.
  const isTaken = ({ origins }: CatalogObject): boolean =>
    entry === undefined || origins.layers.some(({ key }) => key.text === entry);
  return objectsAt(analysed, site)
    .flatMap((metadata) => byMetadata.get(metadata) ?? [])
    .filter(isTaken);
}
