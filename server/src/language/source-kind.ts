import { connectionKind } from '../catalog/connections/connection-text';
import { TARGET_KIND } from '../catalog/sources/filter-cache';
import type { SourceKind } from '../db/common/metadata';
import { metadataAt, type Knowledge } from './knowledge';
import { filterKindAt, knownObjects } from './populations';
import { valueNames, type Site } from './sites';

/** Undefined where there is no metadata and a variable hides the connection. */
export function kindAt(knowledge: Knowledge, site: Site): SourceKind | undefined {
  if (valueNames(site) === 'condition') return TARGET_KIND;
  if (valueNames(site) === 'workspaceFilter') return filterKindAt(knowledge.catalog, knownObjects(knowledge), site);
  const { connections, sources } = knowledge.catalog;
  const connection = connections.get(sources.get(site.within.source ?? '')?.connection ?? '');
  return metadataAt(knowledge, site)?.kind ?? connectionKind(connection ?? '');
}
