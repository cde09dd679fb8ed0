import { isExactSelector, type Analysis } from '../../catalog';
import { nameKey } from '../../catalog/drift';
import type { SourceMetadata } from '../../catalog/metadata';
import type { CatalogObject, CatalogSource } from '../../catalog/model';
import { parseName } from '../../catalog/name-pattern';
import { settingOf } from '../../catalog/resolve-object';
import { Connections } from '../connections';
import type { JobContext } from '../context';
import type { Project } from '../project';
import { noSuchObject, objectsNamed, sourcesNamed } from '../selection';
import { surveySource } from '../survey';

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
  const connections = new Connections(context.signal, 'in-memory');
  const known = new Map<string, SourceMetadata>();
  try {
    for (const source of sources) {
      const saved = project.saved.metadata.get(source.name);
      const survey = await surveySource(project, source, connections).catch((error: unknown) => {
        if (!saved || context.signal.aborted) throw error;
      });
      if (!survey) continue;
      const objects = new Map(
        [...(saved?.objects ?? []), ...survey.metadata.objects].map((object) => [nameKey(object), object]),
      );
      known.set(source.name, { ...survey.metadata, objects: [...objects.values()] });
    }
  } finally {
    await connections.close();
  }
  return project.analyseWith(known);
}
