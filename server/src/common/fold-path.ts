import path from 'node:path';

/** One spelling for a path. Windows ignores case, and VS Code spells `c:` where a terminal spells `C:`. */
export function foldPath(file: string, { sep } = path): string {
  return sep === '\\' ? file.toLowerCase() : file;
}
