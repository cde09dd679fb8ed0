import systemPaths from 'node:path';
import { URI } from 'vscode-uri';

/** Undefined for what is not on disk, such as the old side of a diff. */
export function pathOf(uri: string): string | undefined {
  const parsed = URI.parse(uri);
  return parsed.scheme === 'file' ? parsed.fsPath : undefined;
}

export function uriOf(path: string): string {
  return URI.file(path).toString();
}

/** The names that lead from a folder down to a path: none for the folder itself, undefined for a path outside it. */
export function stepsTo(
  folder: string,
  path: string,
  { isAbsolute, relative, sep } = systemPaths,
): string[] | undefined {
  const way = relative(folder, path);
  const steps = way === '' ? [] : way.split(sep);
  return isAbsolute(way) || steps[0] === '..' ? undefined : steps;
}
