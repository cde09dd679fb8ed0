import type { Drift, SourceHistory, SourceMetadata } from '../../catalog/metadata/metadata';
import type { CatalogSource } from '../../catalog/model/model';
import { entryRelyingOn, goneOf, withHistory } from '../../catalog/sources/gone-fields';
import { filtersOf, keysMasksNeed, namesField, namesObject } from '../../catalog/workspaces/workspace-history';
import { writeMetadata } from '../../folder/metadata-store';
import { messageOf } from '../../protocol/failure';
import type { Project } from '../runtime/project';
import type { Run } from '../runtime/run';
import type { SchemaSnapshot } from './schema-snapshot';

/** Writes the metadata file of each source that has none yet. */
export async function saveFirstMetadata(
  { context, project }: Run,
  snapshots: Map<string, SchemaSnapshot>,
): Promise<void> {
  for (const [name, snapshot] of snapshots) {
    if (project.saved.metadata.has(name)) continue;
    // A catalog on a read-only disk can still be loaded.
    await writeMetadata(context.folder, name, snapshot.metadata).catch((error) =>
      context.emit({ type: 'notice', message: messageOf(error) }),
    );
  }
}

/** Rewrites the source's metadata file, and answers with its content and how that drifted. */
export async function acceptMetadata(
  project: Project,
  source: CatalogSource,
  live: SourceMetadata,
  folder: string,
): Promise<SourceMetadata> {
  const metadata = withHistory(project.saved.metadata.get(source.name), live);
  const drift = [...(metadata.drift ?? []), ...unfollowedRenames(project, source, metadata)];
  await writeMetadata(folder, source.name, { ...metadata, ...stillReliedOn(project, source, metadata), drift });
  return metadata;
}

/** Earlier renames are kept while the catalog has a line that one of them broke, since they give that line its fix. */
function unfollowedRenames(project: Project, { name }: CatalogSource, metadata: SourceMetadata): Drift[] {
  const renames = project.saved.metadata.get(name)?.drift?.filter(({ kind }) => kind.endsWith('-renamed')) ?? [];
  if (renames.length === 0) return [];
  const count = (drift: Drift[]): number =>
    project
      .analyseWith(new Map([[name, { ...metadata, drift }]]))
      .diagnostics.filter(({ facts }) => facts && 'renamedTo' in facts && facts.renamedTo !== undefined).length;
  const latest = metadata.drift ?? [];
  return count([...latest, ...renames]) > count(latest) ? renames : [];
}

function stillReliedOn(project: Project, { name }: CatalogSource, metadata: SourceMetadata): SourceHistory {
  if (!metadata.gone?.length && !metadata.goneObjects?.length && !metadata.goneKeys?.length) return {};
  const objects = project.analyseWith(new Map([[name, metadata]])).objects.get(name) ?? [];
  const filters = filtersOf(project.catalog);
  return {
    gone: objects.flatMap((object) =>
      goneOf(metadata, object.metadata).filter((gone) => entryRelyingOn(object, gone) ?? namesField(filters, gone)),
    ),
    goneObjects: metadata.goneObjects?.filter((gone) => namesObject(filters, gone)),
    goneKeys: keysMasksNeed(project.catalog, objects, metadata.goneKeys ?? []),
  };
}
