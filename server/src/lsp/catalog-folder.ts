import { join, resolve } from 'node:path';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { analyseCatalog } from '../catalog/analyse-catalog';
import type { Analysis, Catalog } from '../catalog/model/model';
import { metadataNames, parseCatalog } from '../catalog/parse-catalog';
import { sqlFilePaths } from '../catalog/sources/queries';
import { UnchangedEntries } from '../catalog/sources/unchanged-entries';
import type { CatalogFile } from '../catalog/yaml/tree';
import { readCatalogFiles } from '../folder/catalog-files';
import { readMetadata, storedSources, type StoredMetadata } from '../folder/metadata-store';
import { withSqlFiles } from '../folder/sql-files';
import { editedFiles } from '../language/edits/plan-edits';
import type { Analysed, Knowledge } from '../language/knowledge';
import { readableCatalog } from '../language/readable-catalog';
import { LANGUAGE_ID } from '../protocol/catalogs';
import type { CatalogChange } from '../protocol/edits';
import { loadFilterParser } from '../sql/parse-filter';
import { uriOf } from './paths';

/** A catalog as it stood at one moment. Every feature answers from one of these, so offsets and texts always agree. */
export interface Snapshot extends Analysis, StoredMetadata {
  catalog: Catalog;
  /** The text that was analysed, by file name. */
  texts: Map<string, TextDocument>;
  /** The same, less any lines that are not YAML, for the features that only show things. */
  readable: Analysed;
}

/** One folder's catalog: open buffers laid over the files on disk, analysed when asked for and at most once a change. */
export class CatalogFolder {
  /** The paths of its queries' files, as of the last analysis. */
  sqlFiles: string[] = [];
  private files?: Promise<CatalogFile[]>;
  private stored?: { sources: string; reading: Promise<StoredMetadata> };
  private lastSources?: string[];
  private unchanged?: UnchangedEntries;
  private current?: Promise<Snapshot>;

  constructor(
    readonly path: string,
    private readonly buffers: () => CatalogFile[],
  ) {}

  snapshot(): Promise<Snapshot> {
    return (this.current ??= this.analyse());
  }

  /** The catalog as it would be after changes that are not written. */
  async drafted(changes: CatalogChange[]): Promise<Knowledge & Analysis> {
    const snapshot = await this.snapshot();
    if (changes.length === 0) return snapshot;
    const catalog = await withSqlFiles(this.path, parseCatalog(editedFiles(snapshot.catalog, snapshot, changes)));
    return { catalog, metadata: snapshot.metadata, ...analyseCatalog(catalog, snapshot.metadata) };
  }

  isCurrent(snapshot: Promise<Snapshot>): boolean {
    return snapshot === this.current;
  }

  /** A keystroke keeps what was read from disk, and saving a catalog file keeps the metadata, which is far larger. */
  invalidate(changed: 'buffers' | 'files' | 'everything'): void {
    this.current = undefined;
    if (changed !== 'buffers') this.files = undefined;
    if (changed === 'everything') this.stored = undefined;
  }

  private async analyse(): Promise<Snapshot> {
    await loadFilterParser();
    const onDisk = await (this.files ??= readCatalogFiles(this.path));
    const files = [...new Map([...onDisk, ...this.buffers()].map((file) => [file.name, file])).values()];
    const parsed = parseCatalog(files);
    this.sqlFiles = sqlFilePaths(parsed).map((file) => resolve(this.path, file));
    const catalog = await withSqlFiles(this.path, parsed);
    const stored = await this.metadataOf(await this.sourcesOf(catalog));
    const texts = new Map(
      files.map(({ name, text }) => [name, TextDocument.create(uriOf(join(this.path, name)), LANGUAGE_ID, 0, text)]),
    );
    // Completion needs neither objects nor diagnostics, and must not wait for them.
    let analysis: Analysis | undefined;
    const analysed = (): Analysis => (analysis ??= this.analyseChanges(catalog, stored));
    let readable: Analysed | undefined;
    const snapshot: Snapshot = {
      catalog,
      texts,
      ...stored,
      get readable(): Analysed {
        return (readable ??= readablePart(snapshot));
      },
      get objects(): Analysis['objects'] {
        return analysed().objects;
      },
      get kinds(): Analysis['kinds'] {
        return analysed().kinds;
      },
      get replications(): Analysis['replications'] {
        return analysed().replications;
      },
      get diagnostics(): Analysis['diagnostics'] {
        return analysed().diagnostics;
      },
    };
    return snapshot;
  }

  private analyseChanges(catalog: Catalog, { metadata }: StoredMetadata): Analysis {
    const isReadable = [...catalog.documents.values()].every(({ problem }) => !problem);
    if (!isReadable) return analyseCatalog(catalog, metadata);
    this.unchanged = new UnchangedEntries(catalog, metadata, this.unchanged);
    return analyseCatalog(catalog, metadata, this.unchanged);
  }

  /** A half-typed file names no sources, and that is when completion needs their metadata. */
  private async sourcesOf(catalog: Catalog): Promise<string[]> {
    const named = metadataNames(catalog);
    if ([...catalog.documents.values()].every(({ problem }) => !problem)) return (this.lastSources = named);
    return [...new Set([...(this.lastSources ?? (await storedSources(this.path))), ...named])];
  }

  private metadataOf(names: string[]): Promise<StoredMetadata> {
    const sources = JSON.stringify(names);
    if (this.stored?.sources !== sources) this.stored = { sources, reading: readMetadata(this.path, names) };
    return this.stored.reading;
  }
}

function readablePart(whole: Analysed): Analysed {
  const catalog = readableCatalog(whole.catalog);
  if (catalog === whole.catalog) return whole;
  const { metadata } = whole;
  let objects: Analysis['objects'] | undefined;
  return {
    catalog,
    metadata,
    get objects(): Analysis['objects'] {
      return (objects ??= analyseCatalog(catalog, metadata).objects);
    },
  };
}
