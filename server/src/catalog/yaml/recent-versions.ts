import { changeBetween, type TextChange } from './text-change';
import type { CatalogFile, TreeNode } from './tree';

interface Version extends CatalogFile {
  root: TreeNode;
}

/** Completion reads patched copies of a text, and they must not push out the text itself. */
const VERSIONS_PER_FILE = 4;
const MAX_CHARACTERS = 32_000_000;
const MAX_VERSIONS = 256;

/** The newest first. */
let versions: Version[] = [];

export function rememberVersion(version: Version): void {
  let ofFile = 0;
  let characters = 0;
  const others = versions.filter(({ name, text }) => name !== version.name || text !== version.text);
  versions = [version, ...others]
    .filter(({ name }) => name !== version.name || ++ofFile <= VERSIONS_PER_FILE)
    .filter(({ text }, index) => (characters += text.length) <= MAX_CHARACTERS && index < MAX_VERSIONS);
}

/** The remembered version that differs least from a file. */
export function nearestVersion(file: CatalogFile): (Version & { change: TextChange }) | undefined {
  const rewritten = ({ start, end, growth }: TextChange): number => 2 * (end - start) + growth;
  return versions
    .filter(({ name }) => name === file.name)
    .map((version) => ({ ...version, change: changeBetween(version.text, file.text) }))
    .sort((a, b) => rewritten(a.change) - rewritten(b.change))[0];
}
