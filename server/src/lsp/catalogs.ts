import { basename, dirname } from 'node:path';
import type { TextDocuments } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { CatalogFile } from '../catalog/yaml/tree';
import { isCatalogFile } from '../folder/catalog-files';
import { DRIFT_FOLDER } from '../folder/drift-store';
import { CatalogFolder } from './catalog-folder';
import { findCatalogs, isSearched } from './find-catalogs';
import { pathOf, stepsTo } from './paths';

/** Told of a folder whose analysis is out of date; `undefined` means that it is no longer one of the window's. */
export type ChangeListener = (path: string, folder: CatalogFolder | undefined) => void;

/** The window's catalogs: those in its workspace folders, and any other while one of its files is open. */
export class Catalogs {
  private readonly roots = new Set<string>();
  private readonly folders = new Map<string, CatalogFolder>();
  private readonly listeners: ChangeListener[] = [];
  private searches: Promise<unknown> = Promise.resolve();

  constructor(private readonly documents: TextDocuments<TextDocument>) {}

  onDidChange(listener: ChangeListener): void {
    this.listeners.push(listener);
  }

  /** Sorted by path. A folder whose last catalog file was deleted is still among them, with no files. */
  async all(): Promise<CatalogFolder[]> {
    await this.searches;
    return [...this.folders.values()].sort((a, b) => a.path.localeCompare(b.path));
  }

  get(path: string): CatalogFolder | undefined {
    return this.folders.get(path);
  }

  isInWorkspace(path: string): boolean {
    return [...this.roots].some((root) => stepsTo(root, path)?.every(isSearched));
  }

  changeRoots(added: string[], removed: string[]): void {
    removed.forEach((root) => this.roots.delete(root));
    added.forEach((root) => this.roots.add(root));
    [...this.folders.keys()].forEach((path) => this.refresh(path, 'everything'));
    added.forEach((root) => this.search(root));
  }

  bufferChanged(uri: string): void {
    const path = catalogPathOf(uri);
    if (path) this.refresh(dirname(path), 'buffers');
  }

  /** The file may have been saved a moment ago, and the watcher's word of that be yet to come. */
  bufferClosed(uri: string): void {
    const path = catalogPathOf(uri);
    if (path) this.refresh(dirname(path), 'files');
  }

  /** A folder that is moved or deleted may be reported alone, without the files in it. */
  diskChanged(path: string): void {
    if (isCatalogFile(path)) return this.refresh(dirname(path), 'files');
    for (const [folder, { sqlFiles }] of [...this.folders]) {
      const [first, second] = stepsTo(folder, path) ?? [];
      const isDrift = first === DRIFT_FOLDER[0] && (second ?? DRIFT_FOLDER[1]) === DRIFT_FOLDER[1];
      if (first === 'metadata' || isDrift || stepsTo(path, folder)) this.refresh(folder, 'everything');
      else if (first?.startsWith('.env.') || sqlFiles.some((file) => stepsTo(path, file)))
        this.refresh(folder, 'buffers');
    }
    if (this.isInWorkspace(path)) this.search(path);
  }

  private search(path: string): void {
    this.searches = this.searches.then(async () => {
      for (const found of await findCatalogs(path)) if (!this.folders.has(found)) this.refresh(found, 'everything');
    });
  }

  private refresh(path: string, changed: Parameters<CatalogFolder['invalidate']>[0]): void {
    if (this.isInWorkspace(path) || this.buffersIn(path).length > 0) {
      const folder = this.folders.get(path) ?? new CatalogFolder(path, () => this.buffersIn(path));
      this.folders.set(path, folder);
      folder.invalidate(changed);
    } else {
      this.folders.get(path)?.invalidate('everything');
      if (!this.folders.delete(path)) return;
    }
    this.listeners.forEach((listener) => listener(path, this.folders.get(path)));
  }

  private buffersIn(folder: string): CatalogFile[] {
    return this.documents.all().flatMap((document) => {
      const path = catalogPathOf(document.uri);
      return path && dirname(path) === folder ? { name: basename(path), text: document.getText() } : [];
    });
  }
}

function catalogPathOf(uri: string): string | undefined {
  const path = pathOf(uri);
  return path && isCatalogFile(path) ? path : undefined;
}
