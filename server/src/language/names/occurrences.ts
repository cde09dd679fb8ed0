/** Where the names that the catalog declares are declared and used. */
import { cachedFilter } from '../../catalog/filter-cache';
import type { Catalog } from '../../catalog/model';
import { placeInScalar } from '../../catalog/scalar-place';
import { SOURCE_KEYS } from '../../catalog/schema';
import { scalarsOf, type Place, type ScalarNode } from '../../catalog/tree';
import { readValue, type Named } from '../../catalog/values';
import type { Cursor } from '../knowledge';
import { allSites, childSites, spotAt, topSites, valueNames, type Site } from '../sites';

export interface Occurrence {
  kind: Named;
  name: string;
  /** The name alone, without quotes or `$`. */
  place: Place;
  node: ScalarNode;
  /** `implied` is a source's name, standing for the connection that it leaves unsaid. */
  role: 'declaration' | 'value' | 'filter' | 'implied';
}

export function declarationsOf(catalog: Catalog, kind?: Named): Site[] {
  const sections = [...catalog.documents.keys()].flatMap((file) => topSites(catalog, file));
  const declared = sections.flatMap((section) => childSites(section));
  return declared.filter(({ keyMeta }) => keyMeta.declares && (kind === undefined || keyMeta.declares === kind));
}

export function occurrenceAt(catalog: Catalog, cursor: Cursor): Occurrence | undefined {
  const spot = spotAt(catalog, cursor);
  if (!spot) return undefined;
  const here = occurrencesIn(catalog, spot.site).filter(({ node }) => node === spot.node);
  return here.find(
    ({ role, place }) => role !== 'filter' || (place.start - 1 <= cursor.offset && cursor.offset <= place.end),
  );
}

/** In all files. What several aliases lead to counts once. */
export function occurrencesOf(catalog: Catalog, { kind, name }: Pick<Occurrence, 'kind' | 'name'>): Occurrence[] {
  const tops = [...catalog.documents.keys()].flatMap((file) => topSites(catalog, file));
  const all = allSites(tops, (site) => childSites(site)).flatMap((site) => occurrencesIn(catalog, site));
  const same = all.filter((other) => other.kind === kind && isSameName(kind, other.name, name));
  return [...new Map(same.map((it) => [`${it.place.start} ${it.place.file}`, it])).values()];
}

export function isSameName(kind: Named, a: string, b: string): boolean {
  return kind === 'parameter' ? a.toLowerCase() === b.toLowerCase() : a === b;
}

/** Whether a source's setting is left to follow from its name. */
export function followsName(catalog: Catalog, source: string, key: 'connection' | 'schema'): boolean {
  const entry = catalog.origins.sources.get(source)?.settings.get(key);
  return readValue(SOURCE_KEYS[key], entry?.value) === undefined;
}

function occurrencesIn(catalog: Catalog, site: Site): Occurrence[] {
  const { key, value } = site.entry;
  const { names: keyNames, declares } = site.keyMeta;
  const found = keyNames ? [whole(keyNames, key, declares ? 'declaration' : 'value')] : [];
  if (declares === 'source' && followsName(catalog, key.text, 'connection')) {
    found.push(whole('connection', key, 'implied'));
  }
  const names = valueNames(site);
  if (!names) return found;
  return [
    ...found,
    ...scalarsOf(value).flatMap((node) => (names === 'filter' ? parametersIn(node) : whole(names, node, 'value'))),
  ];
}

function whole(kind: Named, node: ScalarNode, role: Occurrence['role']): Occurrence {
  const quote = Number(node.style === 'single' || node.style === 'double');
  return {
    kind,
    name: node.text,
    node,
    role,
    place: { file: node.file, start: node.start + quote, end: node.end - quote },
  };
}

function parametersIn(node: ScalarNode): Occurrence[] {
  if (!node.text.includes('$')) return [];
  return cachedFilter(node.text).parameters.map(({ name, start }) => {
    const place = placeInScalar(node, { start: start + 1, end: start + 1 + name.length });
    return { kind: 'parameter', name, node, role: 'filter', place };
  });
}
