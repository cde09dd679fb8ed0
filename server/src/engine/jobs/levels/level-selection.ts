import { nameKey } from '../../../catalog/metadata/drift';
import type { SourceMetadata } from '../../../catalog/metadata/metadata';
import type { Analysis, CatalogObject, CatalogSource } from '../../../catalog/model/model';
import { settingOf } from '../../../catalog/sources/resolve-object';
import { isExactSelector } from '../../../catalog/sources/selectors';
import { parseName } from '../../../common/name-pattern';
import { snapshotSchema } from '../../read/schema-snapshot';
import { withConnections } from '../../runtime/connections';
import type { JobContext } from '../../runtime/context';
import type { Project } from '../../runtime/project';
import { noSuchObject, objectsNamed, sourcesNamed } from '../../runtime/selection';

/** What a change of level is aimed at. */
export interface LevelSelection {
  analysis: Analysis;
  /** Named as a whole, so they get the key themselves. */
  sources: CatalogSource[];
  /** Enabled or not. */
  objects: CatalogObject[];
  /** Those of the objects that were named exactly. */
  named: Set<CatalogObject>;
  /** Those that will follow their source, and so need no key of their own. */
  inheriting: Set<CatalogObject>;
  /** In a named source, but with a level of their own, which stays. */
  exempt: CatalogObject[];
}

export async function selectForLevel(
  project: Project,
  selectors: string[],
  context: JobContext,
): Promise<LevelSelection> {
  const analysis = await analyseKnown(project, sourcesNamed(project.catalog, selectors), context);
  const whole = selectors.filter((selector) => parseName(selector)?.length === 1);
  const sources = whole.length > 0 ? sourcesNamed(project.catalog, whole) : [];
  const chosen = new Set<CatalogObject>();
  const named = new Set<CatalogObject>();
  for (const selector of selectors.filter((candidate) => !whole.includes(candidate))) {
    const matches = objectsNamed(analysis, selector);
    if (matches.length === 0) throw noSuchObject(selector, analysis);
    for (const object of matches) chosen.add(object);
    if (isExactSelector(selector)) matches.forEach((object) => named.add(object));
  }
  const within = sources.flatMap(({ name }) => analysis.objects.get(name) ?? []);
  const inheriting = new Set(within.filter(({ origins }) => settingOf(origins, 'level') === undefined));
  const exempt = within.filter((object) => object.enabled && !inheriting.has(object) && !chosen.has(object));
  return { analysis, sources, objects: [...new Set([...inheriting, ...chosen])], named, inheriting, exempt };
}

/** Loads follow the live source, and tables outlast it. So both count, and a source that is down holds nothing up. */
async function analyseKnown(project: Project, sources: CatalogSource[], context: JobContext): Promise<Analysis> {
  const known = new Map<string, SourceMetadata>();
  await withConnections(context, 'in-memory', async (connections) => {
    for (const source of sources) {
      const saved = project.saved.metadata.get(source.name);
      const snapshot = await snapshotSchema(project, source, connections).catch((error: unknown) => {
        if (!saved || context.signal.aborted) throw error;
      });
      if (!snapshot) continue;
      const objects = new Map(
        [...(saved?.objects ?? []), ...snapshot.metadata.objects].map((object) => [nameKey(object), object]),
      );
      known.set(source.name, { ...snapshot.metadata, objects: [...objects.values()] });
    }
  });
  return project.analyseWith(known);
}
