import { readStep } from '../catalog/batches/read-batch';
import type { Place } from '../catalog/diagnostics/diagnostic';
import type { Catalog } from '../catalog/model/model';
import { isStepCommand } from '../catalog/schema/batch-schema';
import type { Named } from '../catalog/schema/values';
import { entriesOf } from '../catalog/yaml/tree';
import { stepAt } from './populations';
import { isMapShape } from './shapes';
import { allSites, allTopSites, extentOf, topSites, writtenChildren, type Site } from './sites';

export interface OutlineSymbol {
  name: string;
  kind: Named | 'section' | 'setting' | 'step';
  /** The key, and the whole entry. */
  place: Place;
  extent: Place;
  children: OutlineSymbol[];
}

export interface NamedSymbol extends Pick<OutlineSymbol, 'name' | 'kind' | 'place'> {
  container?: string;
}

/** Sections and names. It has no values, as one may be a password. */
export function outline(catalog: Catalog, file: string): OutlineSymbol[] {
  const text = catalog.documents.get(file)?.text ?? '';
  const symbolOf = (site: Site): OutlineSymbol => ({
    name: labelOf(site),
    kind: site.keyMeta.names ?? (isMapShape(site.shape) ? 'section' : 'setting'),
    place: site.entry.key,
    extent: extentOf(site.entry, text),
    children: writtenChildren(site).flatMap((child) => {
      if (child.entry.value.kind === 'list' && child.keyMeta.names === undefined) return stepSymbols(child, text);
      return (child.keyMeta.names ?? isMapShape(child.shape)) ? symbolOf(child) : [];
    }),
  });
  return topSites(catalog, file).map(symbolOf);
}

function stepSymbols(list: Site, text: string): OutlineSymbol[] {
  return writtenChildren(list).flatMap((site) => {
    const step = stepAt(site) === site && isStepCommand(site.entry.key.text) && readStep(entriesOf(site.holder.node));
    if (!step) return [];
    return { name: step.label, kind: 'step', place: site.entry.key, extent: extentOf(site.entry, text), children: [] };
  });
}

/** Declared names and objects that have the query's letters in order, in any case. */
export function findSymbols(catalog: Catalog, query: string): NamedSymbol[] {
  const tops = allTopSites(catalog);
  const sites = allSites(tops, (site) => (site.keyMeta.names === 'object' ? [] : writtenChildren(site)));
  return sites.flatMap((site) => {
    const { names, declares } = site.keyMeta;
    if (
      !names ||
      !(declares ?? (names === 'object' || names === 'stagingTable')) ||
      !hasLetters(site.entry.key.text, query)
    )
      return [];
    return {
      name: labelOf(site),
      kind: names,
      place: site.entry.key,
      container: site.parent?.within.source ?? site.parent?.within.replication,
    };
  });
}

/** Every entry, and every run of comments, that takes more than a line. */
export function folds(catalog: Catalog, file: string): (Place & { comment: boolean })[] {
  const text = catalog.documents.get(file)?.text ?? '';
  const entries = allSites(topSites(catalog, file), writtenChildren)
    .map(({ entry }) => ({ ...extentOf(entry, text), comment: false }))
    .filter(({ start, end }) => /[\r\n]/.test(text.slice(start, end)));
  const comments = [...text.matchAll(/^[ \t]*#.*(?:\r?\n[ \t]*#.*)+/gm)];
  return [
    ...entries,
    ...comments.map(({ 0: run, index }) => ({ file, start: index, end: index + run.length, comment: true })),
  ];
}

/** Editors refuse a symbol with a blank name. */
function labelOf({ entry: { key } }: Site): string {
  return key.text.trim() === '' ? JSON.stringify(key.text) : key.text;
}

function hasLetters(name: string, query: string): boolean {
  const lower = name.toLowerCase();
  let at = 0;
  return [...query.toLowerCase()].every((letter) => (at = lower.indexOf(letter, at) + 1) > 0);
}
