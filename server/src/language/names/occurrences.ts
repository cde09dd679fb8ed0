/** Where the names that the catalog declares are declared and used. */
import type { Place } from '../../catalog/diagnostics/diagnostic';
import type { Catalog } from '../../catalog/model/model';
import { SOURCE_KEYS } from '../../catalog/schema/schema';
import { readValue, type Named } from '../../catalog/schema/values';
import { cachedFilter } from '../../catalog/sources/filter-cache';
import { placeInScalar } from '../../catalog/yaml/scalar-place';
import { scalarsOf, type ScalarNode } from '../../catalog/yaml/tree';
import { isGlob, matchPart, parseName, partText } from '../../common/name-pattern';
import { stepAt, workspacesAt } from '../populations';
import { allSites, allTopSites, childSites, isFilter, spotAt, valueNames, type Cursor, type Site } from '../sites';

export interface Occurrence {
  kind: Named;
  name: string;
  /** The name alone, without quotes or `$`. */
  place: Place;
  node: ScalarNode;
  /** `implied` is a source's name, standing for the connection that it leaves unsaid. */
  role: 'declaration' | 'value' | 'filter' | 'implied' | 'qualifier';
  /** After a `qualifier`, the rest of the dotted name. */
  rest?: string;
}

const DYNAMIC_KEY = /(?<=^\$?)[\p{L}\p{N}_]+/gu;
const DYNAMIC_KEY_IN_JSON = /(?<="key"\s*:\s*"\$?)[\p{L}\p{N}_]+/gu;

export function declarationsOf(catalog: Catalog, kind?: Named): Site[] {
  const sections = allTopSites(catalog);
  // Workspaces, templates and steps give parameters of their own.
  if (kind === 'parameter') return allSites(sections, childSites).filter(({ keyMeta }) => keyMeta.names === kind);
  const declared = sections.flatMap((section) => childSites(section));
  return declared.filter(({ keyMeta }) => keyMeta.declares && (kind === undefined || keyMeta.declares === kind));
}

export function occurrenceAt(catalog: Catalog, cursor: Cursor): Occurrence | undefined {
  const spot = spotAt(catalog, cursor);
  if (!spot) return undefined;
  const here = occurrencesIn(catalog, spot.site).filter(({ node }) => node === spot.node);
  return here.find(
    ({ role, place }) =>
      (role !== 'filter' && role !== 'qualifier') || (place.start - 1 <= cursor.offset && cursor.offset <= place.end),
  );
}

/** In all files. What several aliases lead to counts once. */
export function occurrencesOf(catalog: Catalog, { kind, name }: Pick<Occurrence, 'kind' | 'name'>): Occurrence[] {
  const same = allOccurrences(catalog).filter((other) => other.kind === kind && isSameName(kind, other.name, name));
  return [...new Map(same.map((it) => [`${it.place.start} ${it.place.file}`, it])).values()];
}

export function allOccurrences(catalog: Catalog): Occurrence[] {
  const tops = allTopSites(catalog);
  return allSites(tops, childSites).flatMap((site) => occurrencesIn(catalog, site));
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
  const found = keyNames ? [whole(keyNames, key, declares || keyNames === 'parameter' ? 'declaration' : 'value')] : [];
  if (declares === 'source' && followsName(catalog, key.text, 'connection')) {
    found.push(whole('connection', key, 'implied'));
  }
  return [...found, ...scalarsOf(value).flatMap((node) => inValue(catalog, site, node))];
}

function inValue(catalog: Catalog, site: Site, node: ScalarNode): Occurrence[] {
  const names = valueNames(site);
  if (isFilter(names) || names === 'script') return parametersIn(node);
  if (names === 'selector') return qualifier('source', node, catalog.sources);
  if (names === 'replicationSelector') return qualifier('replication', node, catalog.replications);
  if (names === 'workspaceTable')
    return qualifiesBySource(catalog, site, node) ? qualifier('source', node, catalog.sources) : [];
  if (names) return [whole(names, node, 'value')];
  if (stepAt(site)?.entry.key.text !== 'additionalParameters') return [];
  const pattern = { key: DYNAMIC_KEY, additionalParameters: DYNAMIC_KEY_IN_JSON }[site.entry.key.text];
  return pattern ? [...node.text.matchAll(pattern)].map(({ 0: name, index }) => parameter(node, name, index)) : [];
}

/** What comes before a table's name may be a target schema instead. */
function qualifiesBySource(catalog: Catalog, site: Site, { text }: ScalarNode): boolean {
  const [first = [], ...rest] = parseName(text) ?? [];
  const isSchema = workspacesAt(catalog, site).some(({ schemas }) => schemas.has(partText(first)));
  return rest.length > 1 || (rest.length === 1 && !isSchema);
}

/** The first part of a dotted name, where it means just one of the declared names. */
function qualifier(kind: Named, node: ScalarNode, declared: Map<string, unknown>): Occurrence[] {
  const [part] = parseName(node.text) ?? [];
  const [name, another] = part && !isGlob(part) ? matchPart(part, [...declared.keys()], (it) => it) : [];
  if (name === undefined || another !== undefined) return [];
  const end = /^(?:"(?:[^"]|"")*"|[^.]*)/.exec(node.text)?.[0].length ?? 0;
  const place = placeInScalar(node, { start: 0, end });
  return [{ kind, name, node, role: 'qualifier', place, rest: node.text.slice(end) }];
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
  return cachedFilter(node.text).parameters.map(({ name, start }) => parameter(node, name, start + 1));
}

function parameter(node: ScalarNode, name: string, start: number): Occurrence {
  const place = placeInScalar(node, { start, end: start + name.length });
  return { kind: 'parameter', name, node, role: 'filter', place };
}
