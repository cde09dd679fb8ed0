import type { CatalogObject } from './model';

/** The fields that say where in a set of files a row came from. They are always loaded. */
export const FILE_FIELD = '_file';
export const LINE_FIELD = '_line';

/** Whether the object is all the files that its `files` option matches. */
export function isFileSet({ metadata, options }: Pick<CatalogObject, 'metadata' | 'options'>): boolean {
  return metadata.kind === 'file' && options.files !== undefined;
}
