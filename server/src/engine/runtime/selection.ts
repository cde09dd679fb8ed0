import { didYouMean } from '../../catalog/diagnostics/wording';
import { displayName } from '../../catalog/metadata/names';
import type { Analysis, Catalog, CatalogObject, CatalogSource } from '../../catalog/model/model';
import { selectObjects, selectorSources } from '../../catalog/sources/selectors';
import { Failure, UsageFailure } from '../../protocol/failure';

/** The sources that the selectors refer to; all of them when there is no selector. */
export function sourcesNamed(catalog: Catalog, selectors: string[]): CatalogSource[] {
  if (catalog.sources.size === 0) throw new Failure('The catalog has no source. Add one under "sources".');
  if (selectors.length === 0) return [...catalog.sources.values()];
  const named = selectors.flatMap((selector) => {
    const sources = selectorSources(catalog, selector);
    if (sources.length > 0) return sources;
    const known = [...catalog.sources.keys()].join(', ');
    throw new Failure(
      `"${selector}" names no source. Write SOURCE or SOURCE.OBJECT, with one of these sources: ${known}.`,
    );
  });
  return [...new Set(named)];
}

/** The objects that a selector matches, enabled or not. */
export function objectsNamed(analysis: Analysis, selector: string): CatalogObject[] {
  return selectObjects([...analysis.objects.values()].flat(), selector);
}

export function oneObject(analysis: Analysis, selector: string): CatalogObject {
  const [object, ...others] = objectsNamed(analysis, selector);
  if (!object) throw noSuchObject(selector, analysis);
  if (others.length === 0) return object;
  throw new UsageFailure(`"${selector}" matches several objects. Name one: ${object.name}, say.`);
}

export function noSuchObject(selector: string, analysis: Analysis): Failure {
  const spellings = [...analysis.objects.values()]
    .flat()
    .flatMap(({ name, source, metadata }) => [displayName(source.name, { name: metadata.name }), name]);
  const remedy = didYouMean(selector, spellings, "Check its spelling against the source's metadata file.");
  return new Failure(`"${selector}" matches no object. ${remedy}`);
}

const MAX_ROWS = 10_000;

export function checkPage({ offset, limit }: { offset: number; limit: number }): void {
  if (![offset, limit].every(Number.isSafeInteger) || offset < 0 || limit < 1 || limit > MAX_ROWS) {
    throw new UsageFailure(`A page starts at row 0 or later and has 1 to ${MAX_ROWS} rows.`);
  }
}
