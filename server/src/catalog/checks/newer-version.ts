import { diagnostic } from '../diagnostics/diagnostic';
import { CATALOG_KEYS, CATALOG_VERSION } from '../schema/schema';
import { readValue } from '../schema/values';
import { entryOf } from '../yaml/tree';
import type { CatalogDocument } from '../yaml/yaml-tree';

/** Sets the whole file aside, since its other keys may mean something else by now. */
export function refuseNewerVersion(document: CatalogDocument): CatalogDocument {
  const node = entryOf(document.root, 'version')?.value;
  const version = readValue(CATALOG_KEYS.version, node) ?? CATALOG_VERSION;
  if (!node || version <= CATALOG_VERSION) return document;
  const message = `This file has format version ${version}, and this Tidemark reads up to ${CATALOG_VERSION}. Update Tidemark.`;
  return { name: document.name, text: document.text, problem: diagnostic('newer-version', node, message, {}) };
}
