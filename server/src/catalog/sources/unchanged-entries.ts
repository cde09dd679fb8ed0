/**
 * A keystroke changes one entry under `objects` among thousands. While all else in the files and the metadata stay as they
 * were, another entry that had no diagnostic has none now, and its object has the same settings.
 */
import type { ObjectMetadata } from '../../db/common/metadata';
import { sourceObjectsIn, type Place } from '../diagnostics/diagnostic';
import type { SourceMetadata } from '../metadata/metadata';
import type { Analysis, Catalog, CatalogObject, CatalogSource } from '../model/model';
import type { Layer } from '../model/origins';
import type { TreeNode } from '../yaml/tree';
import { applyLayers } from './layering';

/** Through anchors and aliases, an entry's text would not be all that it says. A glob's `*` looks like one too. */
const MAY_REFER = /[&*]/;

/** What one analysis leaves for the next. */
export class UnchangedEntries {
  /** The values of the entries that need no check in this analysis. */
  readonly values = new Set<TreeNode>();
  private readonly texts = new Map<Layer, string>();
  private readonly surroundings: string;
  private readonly sound = new Map<ObjectMetadata, { text: string; object: CatalogObject }>();
  private earlier?: UnchangedEntries['sound'];

  constructor(
    catalog: Catalog,
    private readonly metadata: ReadonlyMap<string, SourceMetadata>,
    last?: UnchangedEntries,
  ) {
    const entries = [...catalog.origins.sources.values()].flatMap(({ layers }) =>
      layers.filter(({ kind }) => kind === 'exact'),
    );
    const parts = [...catalog.documents.values()].flatMap(({ name, text }) => {
      const between = [name];
      let at = 0;
      for (const entry of entries.filter(({ key }) => key.file === name)) {
        const { start, end } = extentOf(entry, text);
        const own = text.slice(start, end);
        if (start < at || entry.alias || entry.mergedAt || MAY_REFER.test(own)) continue;
        between.push(text.slice(at, start));
        this.texts.set(entry, own);
        at = end;
      }
      return [...between, text.slice(at)];
    });
    this.surroundings = parts.join('\0');
    if (last?.metadata === metadata && last.surroundings === this.surroundings) this.earlier = last.sound;
  }

  /** The object as it was, in the places that its settings have now. */
  objectFor(source: CatalogSource, metadata: ObjectMetadata, layers: Layer[]): CatalogObject | undefined {
    const entry = onlyEntry(layers);
    const known = this.earlier?.get(metadata);
    if (!entry || known?.object.source.name !== source.name || known.text !== this.texts.get(entry)) return undefined;
    this.values.add(entry.value);
    return { ...known.object, source, origins: applyLayers(layers) };
  }

  /** Another entry's mask can reach its fields. */
  needsNoCheck({ metadata, fields, origins }: CatalogObject): boolean {
    const entry = origins.layers.at(-1);
    return entry !== undefined && this.values.has(entry.value) && this.earlier?.get(metadata)?.object.fields === fields;
  }

  /** Call it with an analysis whose checks have all run. */
  remember({ objects, diagnostics }: Analysis): void {
    const blamed = new Set(diagnostics.flatMap(({ scope }) => sourceObjectsIn(scope)));
    for (const object of [...objects.values()].flat()) {
      const entry = onlyEntry(object.origins.layers);
      const text = entry && this.texts.get(entry);
      if (text !== undefined && !blamed.has(object.name) && holdsNoPlace(object))
        this.sound.set(object.metadata, { text, object });
    }
    this.earlier = undefined;
  }
}

/** With the rest of its last line, where a comment can have cut a filter short. */
function extentOf({ key, value }: Layer, text: string): Omit<Place, 'file'> {
  const last = Math.max(key.end, value.end);
  const end = text[last - 1] === '\n' ? last : text.indexOf('\n', last);
  return { start: key.start, end: end < 0 ? text.length : end };
}

function onlyEntry(layers: Layer[]): Layer | undefined {
  const entry = layers.at(-1);
  return entry?.kind === 'exact' && layers.at(-2)?.kind !== 'exact' ? entry : undefined;
}

/** These settings keep the places that they were read from. */
function holdsNoPlace({ origins, checks, query, fields }: CatalogObject): boolean {
  return origins.fields.length + checks.length === 0 && !query && fields.every(({ mask }) => !mask);
}
