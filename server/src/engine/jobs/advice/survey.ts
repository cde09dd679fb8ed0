import type { Analysis, CatalogObject, CatalogSource } from '../../../catalog/model/model';
import { withHistory } from '../../../catalog/sources/gone-fields';
import { Failure } from '../../../protocol/failure';
import type { SourceError } from '../../../protocol/advice';
import { snapshotSchema, type SchemaSnapshot } from '../../read/schema-snapshot';
import type { Connections } from '../../runtime/connections';
import type { Project } from '../../runtime/project';
import { noSuchObject, objectsNamed, sourcesNamed } from '../../runtime/selection';

export interface Survey {
  /** What the selectors match, enabled or not. */
  objects: CatalogObject[];
  analysis: Analysis;
  snapshots: Map<string, SchemaSnapshot>;
  errors: SourceError[];
}

/** Resolves the catalog against the sources that `asks` accepts as they are now, and against the others' metadata files. */
export async function survey(
  project: Project,
  connections: Connections,
  selectors: string[],
  asks: (source: CatalogSource) => boolean,
): Promise<Survey> {
  const snapshots = new Map<string, SchemaSnapshot>();
  const errors: SourceError[] = [];
  const sources = sourcesNamed(project.catalog, selectors);
  for (const source of sources.filter(asks)) {
    try {
      const damaged = project.saved.problems.find((problem) => problem.source === source.name);
      if (damaged) throw new Failure(damaged.message);
      snapshots.set(source.name, await snapshotSchema(project, source, connections, selectors));
    } catch (error) {
      if (!(error instanceof Failure) || sources.length === 1) throw error;
      errors.push({ source: source.name, message: error.message });
    }
  }
  const analysis = project.analyseWith(
    new Map(
      [...snapshots].map(([name, { metadata }]) => [name, withHistory(project.saved.metadata.get(name), metadata)]),
    ),
  );
  const isKnown = ({ name }: CatalogSource): boolean => !errors.some(({ source }) => source === name);
  const selected = new Set(
    selectors.flatMap((selector) => {
      const matches = objectsNamed(analysis, selector);
      const named = sourcesNamed(project.catalog, [selector]);
      const isEmptySource = named.some(({ name }) => name === selector);
      if (matches.length === 0 && named.every(isKnown) && !isEmptySource) throw noSuchObject(selector, analysis);
      return matches;
    }),
  );
  const objects = sources
    .filter(isKnown)
    .flatMap(({ name }) => analysis.objects.get(name) ?? [])
    .filter((object) => selectors.length === 0 || selected.has(object));
  return { objects, analysis, snapshots, errors };
}
