import path from 'node:path';

/**
 * Tells one folder of files from another; a change makes the next load read everything. Windows ignores case, and VS Code
 * spells `c:` where a terminal spells `C:`.
 */
export function folderIdentity(folder: string, { sep } = path): string {
  return `csv:${sep === '\\' ? folder.toLowerCase() : folder}`;
}
