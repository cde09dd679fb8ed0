/** A file's entries, each paired with what the schema says of it. Every feature finds its way by these. */
import type { Place } from '../catalog/diagnostics/diagnostic';
import type { Catalog } from '../catalog/model/model';
import { catalogSchema } from '../catalog/schema/schema';
import type { Named } from '../catalog/schema/values';
import { entriesOf, scalarsOf, type Entry, type ScalarNode, type TreeNode } from '../catalog/yaml/tree';
import { childShape, shapeOf, type Shape } from './shapes';

export interface Site {
  entry: Entry;
  parent?: Site;
  /** The map that holds the entry, and its shape. */
  holder: { node: TreeNode; shape: Shape };
  /** The shape of the entry's value. */
  shape: Shape;
  /** What the key names, where it is a name. */
  keyMeta: Shape['meta'];
  /** The names on the way here, this key included. */
  within: Partial<Record<Named, string>>;
}

/** A key or a value. */
export interface Spot {
  site: Site;
  node: ScalarNode;
  isKey: boolean;
}

export function topSites(catalog: Catalog, file: string): Site[] {
  const root = catalog.documents.get(file)?.root;
  return root ? sitesIn({ node: root, shape: shapeOf(catalogSchema) }, entriesOf(root)) : [];
}

export function allTopSites(catalog: Catalog): Site[] {
  return [...catalog.documents.keys()].flatMap((file) => topSites(catalog, file));
}

/** The entries of its map, or of each map in its list. */
export function childSites(site: Site, keep?: (entry: Entry) => boolean): Site[] {
  const { value } = site.entry;
  const holders =
    value.kind === 'list'
      ? value.items.map((node) => ({ node, shape: shapeOf(site.shape.item) }))
      : [{ node: value, shape: site.shape }];
  return holders.flatMap((holder) => {
    const entries = entriesOf(holder.node);
    return sitesIn(holder, keep ? entries.filter(keep) : entries, site);
  });
}

/** Those that are spelt out at this place, and not brought in by an alias. */
export function writtenChildren(site: Site): Site[] {
  const { alias, value } = site.entry;
  return alias ? [] : childSites(site, ({ key, mergedAt }) => !mergedAt && key.start >= value.start);
}

/** Parents come before their children. */
export function allSites(sites: Site[], childrenOf: (site: Site) => Site[]): Site[] {
  const found: Site[] = [];
  const visit = (site: Site): void => {
    found.push(site);
    childrenOf(site).forEach(visit);
  };
  sites.forEach(visit);
  return found;
}

export function spotAt(catalog: Catalog, { file, offset }: Cursor): Spot | undefined {
  const covers = ({ start, end }: Place): boolean => start <= offset && offset <= end;
  const isHere = ({ key, value, alias, mergedAt }: Entry): boolean =>
    !mergedAt && (covers(key) || (!alias && covers(value)));
  let site = topSites(catalog, file).findLast(({ entry }) => isHere(entry));
  while (site) {
    const { key, value } = site.entry;
    if (covers(key)) return { site, node: key, isKey: true };
    const node = scalarsOf(value).find(covers);
    if (node) return { site, node, isKey: false };
    site = childSites(site, isHere).at(-1);
  }
  return undefined;
}

/** What the entry's value, or each item of it, names. */
export function valueNames({ shape }: Site): Named | undefined {
  return shape.meta.names ?? shapeOf(shape.item).meta.names;
}

export function spotNames({ site, isKey }: Spot): Named | undefined {
  return isKey ? site.keyMeta.names : valueNames(site);
}

export function isFilter(names: Named | undefined): boolean {
  return names === 'filter' || names === 'condition' || names === 'workspaceFilter' || names === 'query';
}

/** From the key to the end of what is written for the value, less trailing white space. */
export function extentOf({ key, value, alias }: Entry, text: string): Place {
  let { end } = alias ?? value;
  while (end > key.end && /\s/.test(text.charAt(end - 1))) end--;
  return { file: key.file, start: key.start, end: Math.max(end, key.end) };
}

function sitesIn(holder: Site['holder'], entries: Entry[], parent?: Site): Site[] {
  const keyMeta = shapeOf(holder.shape.record?.key).meta;
  const outer = parent?.within ?? {};
  return entries.map((entry) => ({
    entry,
    parent,
    holder,
    keyMeta,
    shape: childShape(holder.shape, entry.key.text),
    within: keyMeta.names ? { ...outer, [keyMeta.names]: entry.key.text } : outer,
  }));
}

export interface Cursor {
  file: string;
  offset: number;
}
