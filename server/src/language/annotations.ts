/** What the editor shows among the lines: hints of what is inferred, and actions. */
import type { Place } from '../catalog/diagnostics/diagnostic';
import { entryName } from '../catalog/metadata/names';
import type { CatalogObject } from '../catalog/model/model';
import { usesSetting } from '../catalog/model/strategies';
import { isGlob, parseName } from '../common/name-pattern';
import type { Span } from '../sql/filter';
import { resolvedAt, type Analysed, type Knowledge } from './knowledge';
import { counted, levelPhrase, rowsPhrase } from './phrases';
import { allSites, topSites, writtenChildren, type Site } from './sites';
import { replicationNamed, tableNamed } from './staging';

export interface Hint {
  offset: number;
  label: string;
}

export interface Lens {
  place: Place;
  action: 'load' | 'extractMetadata' | 'openMetadataCatalog' | 'previewSource' | 'previewTarget';
  source: string;
  /** The object's full name. */
  object?: string;
}

export interface MergeLens {
  place: Place;
  replication: string;
  /** Its key under `tables`. */
  table?: string;
}

export interface RunLens {
  place: Place;
  action: 'populate' | 'populateWorkspace' | 'runBatch';
  subject: { workspace: string } | { batch: string };
}

const NAMED_MATCHES = 3;

/** One at the end of each object's first line, for the objects within a span. */
export function hints(analysed: Analysed, file: string, span: Span): Hint[] {
  const text = analysed.catalog.documents.get(file)?.text ?? '';
  const lineEnd = /[\r\n]|$/g;
  return headings(analysed, file).flatMap((site) => {
    const { key } = site.entry;
    if (site.keyMeta.names !== 'object' || key.end < span.start || key.start > span.end) return [];
    const objects = resolvedAt(analysed, site);
    const label = isGlobSite(site) ? globHint(objects) : objectHint(objects);
    lineEnd.lastIndex = key.end;
    // Entries in flow style can share a line.
    const inFlow = site.holder.node.kind === 'map' && site.holder.node.flow;
    return label ? { offset: inFlow ? key.end : (lineEnd.exec(text)?.index ?? key.end), label } : [];
  });
}

export function lenses(analysed: Analysed, file: string): Lens[] {
  return headings(analysed, file).flatMap((site): Lens[] => {
    const { source } = site.within;
    if (source === undefined) return [];
    const place = site.entry.key;
    if (site.keyMeta.declares === 'source') {
      const grid = analysed.objects.has(source) ? (['openMetadataCatalog'] as const) : [];
      return (['load', 'extractMetadata', ...grid] as const).map((action) => ({ place, action, source }));
    }
    const [object, another] = isGlobSite(site) ? [] : resolvedAt(analysed, site);
    if (!object?.enabled || another) return [];
    const actions = ['load', 'previewSource', 'previewTarget'] as const;
    return actions.map((action) => ({ place, action, source, object: object.name }));
  });
}

/** Where a merge can be started: on each replication, and on each of its active tables. */
export function mergeLenses(knowledge: Knowledge, file: string): MergeLens[] {
  const sites = topSites(knowledge.catalog, file).flatMap(writtenChildren);
  return sites
    .filter(({ keyMeta }) => keyMeta.declares === 'replication')
    .flatMap((site) => {
      const replication = site.entry.key.text;
      const resolved = replicationNamed(knowledge, replication);
      const tables = writtenChildren(site)
        .flatMap(writtenChildren)
        .flatMap(({ entry: { key }, keyMeta }) => {
          const table = keyMeta.names === 'stagingTable' ? tableNamed(resolved, key.text)?.table : undefined;
          return table?.enabled ? { place: key, replication, table: key.text } : [];
        });
      return [{ place: site.entry.key, replication }, ...tables];
    });
}

/** Where a population or a batch can be started. */
export function runLenses({ catalog }: Knowledge, file: string): RunLens[] {
  const sites = topSites(catalog, file).flatMap(writtenChildren);
  return sites.flatMap(({ entry: { key: place }, keyMeta: { declares } }): RunLens[] => {
    if (declares === 'batch') return [{ place, action: 'runBatch', subject: { batch: place.text } }];
    const actions = declares === 'workspace' ? (['populate', 'populateWorkspace'] as const) : [];
    return actions.map((action) => ({ place, action, subject: { workspace: place.text } }));
  });
}

/** The entries of sources and objects. */
function headings({ catalog }: Analysed, file: string): Site[] {
  const isObject = (site: Site): boolean => site.keyMeta.names === 'object';
  const sites = allSites(topSites(catalog, file), (site) => (isObject(site) ? [] : writtenChildren(site)));
  return sites.filter((site) => isObject(site) || site.keyMeta.declares === 'source');
}

function isGlobSite({ entry }: Site): boolean {
  return parseName(entry.key.text)?.some(isGlob) ?? false;
}

function globHint(objects: CatalogObject[]): string | undefined {
  if (objects.length === 0) return undefined;
  const names = objects.slice(0, NAMED_MATCHES).map(({ metadata }) => entryName({ name: metadata.name }));
  return `${counted(objects.length, 'object')}: ${names.join(', ')}${objects.length > names.length ? ', …' : ''}`;
}

function objectHint([object, another]: CatalogObject[]): string | undefined {
  if (!object?.enabled || another) return undefined;
  const { settings } = object.origins;
  const managed = object.level === 'managed';
  const inferredKey = managed && !settings.has('candidateKey') && usesSetting(object, 'candidateKey');
  return [
    rowsPhrase(object.metadata.estimatedRows),
    !managed && settings.get('level')?.layer.kind !== 'exact' && levelPhrase(object),
    inferredKey && (object.key.length > 0 ? `key: ${object.key.join(', ')}` : 'no key'),
    managed && !settings.has('loadStrategy') && `${object.loadStrategy} load`,
  ]
    .filter(Boolean)
    .join(' · ');
}
