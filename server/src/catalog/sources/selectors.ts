import { groupBy } from '../../common/group-by';
import { globMatcher, isGlob, matchUnambiguous, parseName, partText, type NamePart } from '../../common/name-pattern';
import { Failure } from '../../protocol/failure';
import { listed } from '../diagnostics/wording';
import { ObjectIndex } from '../metadata/object-index';
import type { Catalog, CatalogObject, CatalogSource } from '../model/model';

/** The sources that a selector can refer to, before any metadata is known. */
export function selectorSources(catalog: Catalog, selector: string): CatalogSource[] {
  const [source] = parseName(selector) ?? [];
  return source ? matchSources(source, [...catalog.sources.values()]) : [];
}

/** Whether a selector names one object, as opposed to a source or a glob. */
export function isExactSelector(selector: string): boolean {
  const parts = parseName(selector) ?? [];
  return parts.length > 1 && !parts.some(isGlob);
}

/** Disabled objects are included. Throws a `Failure` where an exact selector could mean several enabled objects. */
export function selectObjects(objects: CatalogObject[], selector: string): CatalogObject[] {
  const [sourcePart, ...objectParts] = parseName(selector) ?? [];
  if (!sourcePart) return [];
  const bySource = groupBy(objects, (object) => object.source);
  const selected = matchSources(sourcePart, [...bySource.keys()]).flatMap((source) => {
    const own = bySource.get(source) ?? [];
    if (objectParts.length === 0) return own;
    const named = own.map((object) => ({ schema: object.metadata.schema, name: object.metadata.name, object }));
    return new ObjectIndex(named).find(objectParts).map(({ object }) => object);
  });
  if (selected.length < 2 || !isExactSelector(selector)) return selected;
  const enabled = selected.filter((object) => object.enabled);
  if (enabled.length === 1) return enabled;
  throw new Failure(`${selector} fits ${listed(selected.map(({ name }) => name))}. Give the full name of one.`);
}

/** Whether a selector takes the object or replicated table with this full name, for which there may be no metadata. */
export function nameSelector(selector: string): (name: string) => boolean {
  const [first, ...rest] = (parseName(selector) ?? []).map(globMatcher);
  return (name) => {
    const [owner = '', ...parts] = (parseName(name) ?? []).map(partText);
    const skipped = parts.length - rest.length;
    return !!first?.(owner) && skipped >= 0 && rest.every((matches, at) => matches(parts[skipped + at] ?? ''));
  };
}

function matchSources(part: NamePart, sources: CatalogSource[]): CatalogSource[] {
  return matchUnambiguous(part, sources, (source) => source.name);
}
